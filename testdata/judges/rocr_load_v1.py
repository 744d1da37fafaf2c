#!/usr/bin/env python3
"""rocr_load_v1.py LIBHSA FILE [IMAGE]: rocr_load.py for a version 1 code object.

The loader gives each segment of such a file its own block of memory. Here the blocks
follow each other in one buffer, so that the image holds them all.
"""

import ctypes
import sys

import rocr_load

PAGE, SIZE = 4096, 16 << 20


class SegmentedDevice(rocr_load.Device):
    def __init__(self) -> None:
        super().__init__()
        self.arena = ctypes.create_string_buffer(SIZE)
        self.ends: dict[int, int] = {}

    def allocate(self, *args: int) -> int:
        start = -(-len(self.memory) // PAGE) * PAGE
        self.memory = (ctypes.c_char * (start + max(args[3], 1))).from_buffer(self.arena)
        block = ctypes.addressof(self.arena) + start
        self.ends[block] = args[3]
        return block

    def copy(self, *args: int) -> int:
        block, offset, _, size = args[3:7]
        self.overran |= offset + size > self.ends[block]
        return 0 if self.overran else super().copy(*args)

    def device_address(self, *args: int) -> int:
        return rocr_load.BASE + args[3] - ctypes.addressof(self.arena) + args[4]


if __name__ == "__main__":
    rocr_load.Device = SegmentedDevice  # type: ignore[misc]
    sys.exit(rocr_load.main())
