#!/usr/bin/env python3
"""comgr_info.py LIBCOMGR FILE: what HIP and OpenCL would learn about FILE from comgr.

Prints one JSON object: the target, the kernels, the printf formats, and the kernel
descriptors that comgr's symbol look-up cannot find.
"""

import ctypes
import json
import sys
from collections.abc import Iterator
from ctypes import byref
from pathlib import Path

Handle = ctypes.c_uint64
EXECUTABLE_KIND = 8


class Comgr:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)

    def succeeds(self, name: str, *args: object) -> bool:
        return int(getattr(self.library, "amd_comgr_" + name)(*args)) == 0

    def must(self, name: str, *args: object) -> None:
        if not self.succeeds(name, *args):
            sys.exit(f"amd_comgr_{name} failed")

    def text(self, handle: Handle, getter: str = "get_metadata_string") -> str:
        size = Handle()
        self.must(getter, handle, byref(size), None)
        buffer = ctypes.create_string_buffer(size.value)
        self.must(getter, handle, byref(size), buffer)
        return buffer.value.decode()

    def field(self, node: Handle, key: bytes) -> str:
        child = Handle()
        self.must("metadata_lookup", node, key, byref(child))
        return self.text(child)

    def items(self, node: Handle, key: bytes) -> Iterator[Handle]:
        child, count = Handle(), Handle()
        if self.succeeds("metadata_lookup", node, key, byref(child)):
            self.must("get_metadata_list_size", child, byref(count))
        for i in range(count.value):
            item = Handle()
            self.must("index_list_metadata", child, Handle(i), byref(item))
            yield item


def main() -> int:
    comgr, raw = Comgr(sys.argv[1]), Path(sys.argv[2]).read_bytes()
    data, root = Handle(), Handle()
    comgr.must("create_data", EXECUTABLE_KIND, byref(data))
    comgr.must("set_data", data, Handle(len(raw)), raw)
    comgr.must("get_data_metadata", data, byref(root))
    kernels = list(comgr.items(root, b"amdhsa.kernels"))
    symbols = [comgr.field(k, b".symbol") for k in kernels]
    missing = [
        s for s in symbols if not comgr.succeeds("symbol_lookup", data, s.encode(), byref(Handle()))
    ]
    report = {
        "isa": comgr.text(data, "get_data_isa_name"),
        "kernels": [comgr.field(k, b".name") for k in kernels],
        "printf": [comgr.text(p) for p in comgr.items(root, b"amdhsa.printf")],
        "missing": missing,
    }
    print(json.dumps(report))
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
