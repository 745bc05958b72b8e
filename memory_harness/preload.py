"""Importing a group of our modules from one file.

A hook is a new process, and finding, opening and registering each module costs it more than
running the module does. So the bytecode of a group is cached together, in `__pycache__`. This
changes only the speed: where the cache is out of date or cannot be written, Python imports as ever.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_PACKAGE = "memory_harness"
_FOLDER = os.path.dirname(os.path.abspath(__file__))
# A module's name, its source file below the folder, that file's stamp, and its bytecode.
_Entry = tuple[str, str, tuple[int, int], "CodeType"]


def group(name: str, *modules: str) -> None:
    """Import the modules, named from the package down, with all that they import."""
    full_names = [f"{_PACKAGE}.{module}" for module in modules]
    is_hook = sys.flags.no_site
    if not is_hook or all(full_name in sys.modules for full_name in full_names):
        return
    cache = f"{_FOLDER}/__pycache__/{name}.{sys.implementation.name}-{sys.hexversion:x}.group"
    cached = _read(cache)
    known = {*sys.modules, *(entry[0] for entry in cached)}
    _run(cached)
    for full_name in full_names:
        __import__(full_name)
    # The cache lacks whatever the hook that wrote it had loaded already. Python moves each module
    # to the end of this table once it has run, which gives the order.
    new = [loaded for loaded in sys.modules if loaded not in known]
    if missing := [loaded for loaded in new if loaded.startswith(f"{_PACKAGE}.")]:
        _write(cache, missing, cached)


def _stamp(source: str) -> tuple[int, int]:
    status = os.stat(_FOLDER + source)
    return status.st_mtime_ns, status.st_size


def _read(cache: str) -> list[_Entry]:
    """The cached modules, or none if any of them has changed."""
    try:
        with open(cache, "rb", buffering=0) as file:
            cached: list[_Entry] = marshal.loads(file.read())
        if all(_stamp(source) == stamp for _, source, stamp, _ in cached):
            return cached
    except (OSError, EOFError, ValueError, TypeError):
        pass
    return []


def _run(cached: list[_Entry]) -> None:
    for name, source, _, code in cached:
        parent, _, last = name.rpartition(".")
        # A module that comes before its package is one that the package imports itself.
        if name in sys.modules or parent not in sys.modules:
            continue
        module = type(sys)(name)
        module.__file__ = _FOLDER + source
        module.__package__ = parent
        if source.endswith("/__init__.py"):
            module.__package__ = name
            module.__path__ = [os.path.dirname(module.__file__)]
        sys.modules[name] = module
        try:
            exec(code, vars(module))
        except BaseException:
            del sys.modules[name]
            raise
        setattr(sys.modules[parent], last, module)


def _entry(name: str) -> _Entry:
    module = sys.modules[name]
    source = str(module.__file__).removeprefix(_FOLDER)
    # The stamp comes first, so that a source which changes now is compiled again.
    stamp = _stamp(source)
    return name, source, stamp, module.__loader__.get_code(name)  # type: ignore[union-attr]


def _write(cache: str, missing: list[str], cached: list[_Entry]) -> None:
    temporary = f"{cache}.{os.getpid()}"
    try:
        with open(temporary, "wb") as file:
            marshal.dump([*map(_entry, missing), *cached], file)
        os.replace(temporary, cache)
    except OSError:
        pass  # As when the package is installed for all users.
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)
