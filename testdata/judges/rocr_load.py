#!/usr/bin/env python3
"""rocr_load.py LIBHSA FILE [IMAGE]: load FILE with AMD's loader, with no GPU.

LIBHSA is an unstripped libhsa-runtime64.so.1 of ROCr 6.3.3. Its public API needs a
GPU, so this calls the loader directly, and gives it a stand-in device whose memory is
a host buffer seen at BASE. Prints one JSON object. IMAGE receives the relocated memory.
"""

import ctypes
import json
import subprocess
import sys
from pathlib import Path

BASE = 0x7F00_0000_0000
Word = ctypes.c_uint64


class Library:
    """Calls the functions that the library does not export."""

    def __init__(self, path: str) -> None:
        self.handle = ctypes.CDLL(path)
        self.offsets: dict[str, int] = {}
        listing = subprocess.check_output(["llvm-nm-19", "-C", "--defined-only", path], text=True)
        for line in listing.splitlines():
            address, _, name = line.split(" ", 2)
            if ".cold" not in name:
                self.offsets[name.replace("rocr::amd::hsa::loader::", "")] = int(address, 16)
        exported = next(v for k, v in self.offsets.items() if k.split("@")[0] == "hsa_init")
        self.bias = (ctypes.cast(self.handle.hsa_init, ctypes.c_void_p).value or 0) - exported
        self.found: dict[str, int] = {}

    def call(self, prefix: str, *args: int) -> int:
        if prefix not in self.found:
            self.found[prefix] = next(v for k, v in self.offsets.items() if k.startswith(prefix))
        signature = ctypes.CFUNCTYPE(Word, *[Word] * len(args))
        return int(signature(self.bias + self.found[prefix])(*args))


class Device:
    """The loader's Context class: a C++ object with nothing but a virtual table."""

    def __init__(self) -> None:
        self.isa = ""
        self.memory = ctypes.create_string_buffer(0)
        self.overran = False

        def yes(*_: object) -> int:
            return 1

        def no(*_: object) -> int:
            return 0

        methods = [no, no, self.isa_from_name, yes, yes, self.allocate, self.copy, no]
        methods += [self.device_address, self.host_address, yes, no, no, no, no, no]
        self.callbacks = [ctypes.CFUNCTYPE(Word, *[Word] * 7)(m) for m in methods]
        self.table = (Word * len(methods))(*[address_of(c) for c in self.callbacks])
        self.instance = Word(ctypes.addressof(self.table))

    # Each method gets this, the segment and the agent before its own arguments.
    def isa_from_name(self, *args: int) -> int:
        self.isa = ctypes.string_at(args[1]).decode()
        return 1

    def allocate(self, *args: int) -> int:
        self.memory = ctypes.create_string_buffer(args[3])
        return ctypes.addressof(self.memory)

    def copy(self, *args: int) -> int:
        block, offset, source, size = args[3:7]
        if offset + size > len(self.memory):
            self.overran = True
            return 0
        ctypes.memmove(block + offset, source, size)
        return 1

    def device_address(self, *args: int) -> int:
        return (BASE + args[4]) % (1 << 64)

    def host_address(self, *args: int) -> int:
        return args[3] + args[4]


def address_of(callback: "ctypes._CFunctionType") -> int:
    return ctypes.cast(callback, ctypes.c_void_p).value or 0


def read_symbols(library: Library, executable: int) -> dict[str, int]:
    name_length, name_text, variable_address = 1, 2, 21
    symbols: dict[str, int] = {}

    def visit(_executable: int, symbol: int, _data: int) -> int:
        length, address = ctypes.c_uint32(), Word()
        library.call("SymbolImpl::GetInfo(", symbol, name_length, ctypes.addressof(length))
        name = ctypes.create_string_buffer(length.value + 1)
        library.call("SymbolImpl::GetInfo(", symbol, name_text, ctypes.addressof(name))
        library.call("SymbolImpl::GetInfo(", symbol, variable_address, ctypes.addressof(address))
        symbols[name.value.decode()] = address.value
        return 0

    callback = ctypes.CFUNCTYPE(Word, Word, Word, Word)(visit)
    library.call("ExecutableImpl::IterateSymbols(", executable, address_of(callback), 0)
    return symbols


def main() -> int:
    library, device = Library(sys.argv[1]), Device()
    data = Path(sys.argv[2]).read_bytes()
    code = ctypes.create_string_buffer(data, len(data))
    uri = (Word * 4)()  # an empty std::string
    uri[0] = ctypes.addressof(uri) + 16
    loader = library.call("Loader::Create(", ctypes.addressof(device.instance))
    executable = library.call("AmdHsaCodeLoader::CreateExecutable(hsa_profile_t", loader, 1, 0, 0)
    load = "ExecutableImpl::LoadCodeObject(hsa_agent_s, hsa_code_object_s, char const*"
    status = library.call(load, executable, 1, ctypes.addressof(code), 0, ctypes.addressof(uri), 0)
    status &= 0xFFFF_FFFF
    if device.overran:
        sys.exit("the loader copied a segment past the end of its memory")
    symbols = read_symbols(library, executable) if status == 0 else {}
    if status == 0 and len(sys.argv) > 3:
        Path(sys.argv[3]).write_bytes(device.memory.raw)
    print(json.dumps({"status": status, "isa": device.isa, "symbols": symbols}))
    return int(status != 0)


if __name__ == "__main__":
    sys.exit(main())
