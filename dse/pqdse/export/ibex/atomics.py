"""Ibex has no atomic instructions, and the C library's allocator uses a pair. One core needs none."""

import re
import struct
from pathlib import Path

# musl's compare-and-swap: lr.w.aqrl, a branch, sc.w.aqrl, and a branch back if that failed.
_COMPARE_AND_SWAP = re.compile(rb"[\x2f\xaf].[\x00-\x0f]\x16[\x63\xe3]...[\x2f\xaf]..[\x1e\x1f]", re.DOTALL)
_LOAD, _STORE, _NOP, _SHORT_NOP = 0x03, 0x23, 0x13, 0x01
_RD_TO_RS1, _WIDTH_TO_RS2 = 0x000F_FF80, 0x01FF_F000  # the fields that stay


def make_plain(program: Path) -> None:
    """Turns each into a load and a store that cannot fail, as the host model runs it."""
    code = bytearray(program.read_bytes())
    for at in [found.start() for found in _COMPARE_AND_SWAP.finditer(code)]:
        load, branch, store = struct.unpack_from("<3I", code, at)
        struct.pack_into("<3I", code, at, load & _RD_TO_RS1 | _LOAD, branch, store & _WIDTH_TO_RS2 | _STORE)
        is_wide = code[at + 12] & 3 == 3
        struct.pack_into("<I" if is_wide else "<H", code, at + 12, _NOP if is_wide else _SHORT_NOP)
    program.write_bytes(code)
