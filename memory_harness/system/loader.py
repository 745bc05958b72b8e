"""Importing our own modules in a hook, where importing is most of the time.

Python's finder lists each folder and probes for four kinds of file, and its loader is written for
any source. Ours are plain files at known places, whose bytecode Python has nearly always cached.
"""

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec  # `importlib.machinery` would import `warnings`.
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

from memory_harness.system.package import FOLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_HEADER_BYTES = 16


class Finder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        top, _dot, inner = name.partition(".")
        if top != "memory_harness":
            return None
        place = f"{FOLDER}/{inner.replace('.', '/')}"
        is_package = os.access(place, os.F_OK)
        stem = f"{place}/__init__" if is_package else place
        folder, _slash, module = stem.rpartition("/")
        loader = _Loader(name, f"{stem}.py")
        loader.cached = f"{folder}/__pycache__/{module}.{sys.implementation.cache_tag}.pyc"
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location = True
        spec.cached = loader.cached
        if is_package:
            spec.submodule_search_locations = [place]
        return spec


class _Loader(SourceFileLoader):
    cached = ""

    def get_code(self, fullname: str) -> "CodeType | None":
        """Bytecode that is missing or out of date is left to Python, which compiles and caches."""
        try:
            source = os.stat(self.path)
            with open(self.cached, "rb", buffering=0) as file:
                data = file.read()
        except OSError:
            return super().get_code(fullname)
        # PEP 552: the version, no flags, and the source's time and size.
        numbers = (0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size)
        header = MAGIC_NUMBER + b"".join([number.to_bytes(4, "little") for number in numbers])
        if not data.startswith(header):
            return super().get_code(fullname)
        code: CodeType = marshal.loads(data[_HEADER_BYTES:])
        return code
