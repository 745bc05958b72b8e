"""The cache of a group of modules changes only the speed, whatever becomes of it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memory_harness import preload

PROGRAM = """
import sys
sys.path.append(sys.argv[1])
from memory_harness import preload
preload.group("shop", "shop.till")
from memory_harness.shop import till
print(till.TOTAL, "imported" if till.__spec__ else "cached")
"""


@pytest.fixture
def package(tmp_path):
    """A small package with a copy of the module in it, and a cache that is up to date."""
    package = tmp_path / "one/memory_harness"
    (package / "shop").mkdir(parents=True)
    shutil.copy(preload.__file__, package)
    (package / "__init__.py").touch()
    (package / "shop/__init__.py").write_text("from memory_harness.shop import prices\n")
    (package / "shop/prices.py").write_text("print('ran', end=' ')\n")
    (package / "shop/tax.py").write_text("RATE = 1\n")
    (package / "shop/till.py").write_text("from . import tax\nTOTAL = 10 + tax.RATE\n")
    assert run(package) == "ran 11 imported"
    return package


def run(package, program=PROGRAM):
    command = [sys.executable, "-I", "-S", "-c", program, package.parent]
    return subprocess.check_output(command, text=True).strip()


def cache_of(package):
    (cache,) = package.glob("__pycache__/shop.*")
    return cache


def test_the_second_run_takes_the_cache_and_runs_each_module_once(package):
    assert run(package) == "ran 11 cached"


def test_a_change_of_any_module_in_the_group_takes_effect_at_once(package):
    (package / "shop/tax.py").write_text("RATE = 22\n")
    assert [run(package), run(package)] == ["ran 32 imported", "ran 32 cached"]


def test_a_module_that_was_loaded_when_the_cache_was_written_joins_it_later(package):
    cache_of(package).unlink()
    run(package, PROGRAM.replace("preload.group", "import memory_harness.shop.tax; preload.group"))
    about_tax = PROGRAM.replace("till.__spec__", "till.tax.__spec__")
    assert [run(package, about_tax) for _ in range(2)] == ["ran 11 imported", "ran 11 cached"]
    assert run(package) == "ran 11 cached"


def test_a_copy_of_the_package_runs_its_own_code(package):
    copy = Path(shutil.copytree(package, package.parents[1] / "two/memory_harness"))
    (copy / "shop/tax.py").write_text("RATE = 22\n")
    assert (run(copy), run(package)) == ("ran 32 imported", "ran 11 cached")


@pytest.mark.parametrize("kept", [0, 1, 200])
def test_a_cache_that_was_cut_short_is_written_anew(package, kept):
    cache = cache_of(package)
    cache.write_bytes(cache.read_bytes()[:kept])
    assert [run(package), run(package)] == ["ran 11 imported", "ran 11 cached"]


def test_a_cache_that_cannot_be_written_is_done_without(package):
    cache = cache_of(package)
    cache.unlink()
    cache.mkdir()
    assert [run(package), run(package)] == ["ran 11 imported"] * 2
    assert cache_of(package) == cache
