"""Importing a group of our modules from one file.

A hook is a new process, and finding, opening and registering each module costs it more than
running the module does. So the bytecode of a group is cached together, in `__pycache__`. This
changes only the speed: where the cache is out of date or cannot be written, Python imports as ever.
"""

import marshal
import os
import sys

_PACKAGE = "memory_harness"
_FOLDER = os.path.dirname(os.path.abspath(__file__))


def group(name: str, *modules: str) -> None:
    """Import the modules, named from the package down, with all that they import."""
    full_names = [f"{_PACKAGE}.{module}" for module in modules]
    is_hook = sys.flags.no_site
    if not is_hook or all(full_name in sys.modules for full_name in full_names):
        return
    cache = f"{_FOLDER}/__pycache__/{name}.{sys.implementation.name}-{sys.hexversion:x}.group"
    if _run_cached(cache):
        return
    loaded_before = set(sys.modules)
    for full_name in full_names:
        __import__(full_name)
    # Python moves each module to the end of this table once it has run, which gives the order.
    new = [loaded for loaded in sys.modules if loaded not in loaded_before]
    _write(cache, [loaded for loaded in new if loaded.startswith(f"{_PACKAGE}.")])


def _stamp(source: str) -> tuple[int, int]:
    status = os.stat(_FOLDER + source)
    return status.st_mtime_ns, status.st_size


def _run_cached(cache: str) -> bool:
    try:
        with open(cache, "rb", buffering=0) as file:
            modules = marshal.loads(file.read())
        if any(_stamp(source) != stamp for _, source, stamp, _ in modules):
            return False
    except (OSError, EOFError, ValueError, TypeError):
        return False
    for name, source, _, code in modules:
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
    return True


def _write(cache: str, names: list[str]) -> None:
    temporary = f"{cache}.{os.getpid()}"
    try:
        with open(temporary, "wb") as file:
            modules = []
            for name in names:
                module = sys.modules[name]
                source = str(module.__file__).removeprefix(_FOLDER)
                # The stamp comes first, so that a source which changes now is compiled again.
                stamp = _stamp(source)
                code = module.__loader__.get_code(name)  # type: ignore[union-attr]
                modules.append((name, source, stamp, code))
            marshal.dump(modules, file)
        os.replace(temporary, cache)
    except OSError:
        pass  # As when the package is installed for all users.
    finally:
        if os.path.exists(temporary):
            os.remove(temporary)
