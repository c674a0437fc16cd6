"""A static executable: what to load where, and the names of its functions and variables."""

import re
import struct
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from pqdse.base.errors import InputError

# Elf32_Sym and Elf64_Sym; pyelftools would take 0.2 s over the C library's table.
_SYMBOLS = {32: struct.Struct("<IIIBBH"), 64: struct.Struct("<IBBHQQ")}
_LABEL, _VARIABLE, _FUNCTION = 0, 1, 2
_EXECUTABLE_SECTION = 4
_DATA_SECTIONS = (".rodata", ".srodata", ".data", ".sdata", ".sbss", ".bss")


class Segment(NamedTuple):
    address: int
    size: int
    content: bytes
    executable: bool
    writable: bool
    load_address: int  # where it is stored, if start-up code is to copy it


class Symbol(NamedTuple):
    address: int
    size: int
    name: str
    is_static: bool


def source_name(symbol: str) -> str:
    """`f` for the C++ symbol of `space::f<8>(int)`. Operators and the standard library keep their symbols."""
    name, rest = symbol, re.sub(r"^_Z(N[VK]*)?", "", symbol) if symbol.startswith("_Z") else ""
    while part := re.match(r"L?(\d+)", rest):
        end = part.end() + int(part[1])
        name, rest = rest[part.end() : end], rest[end:] if symbol.startswith("_ZN") else ""
    return name


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


class Image:
    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                self._read(ELFFile(file), path.stat().st_size)
        except (ELFError, struct.error, ValueError, OverflowError, AssertionError, OSError):
            raise InputError(f"{path} is a damaged ELF file, perhaps cut short. Build it again.") from None

    def _read(self, elf: ELFFile, file_bytes: int) -> None:
        self.machine: str = str(elf["e_machine"])
        self.bits: int = elf.elfclass
        self.is_little_endian: bool = elf.little_endian
        self.is_static_executable = elf["e_type"] == "ET_EXEC" and not any(elf.iter_segments("PT_INTERP"))
        # On Arm the lowest bit of an address of code says that it is Thumb's.
        code_mask = ~int(self.machine == "EM_ARM")
        self.entry: int = elf["e_entry"] & code_mask
        loaded = list(elf.iter_segments("PT_LOAD"))
        sections = list(elf.iter_sections())
        tables = {each.name: each for each in sections if each.name in (".symtab", ".strtab")}
        ends = [each["p_offset"] + each["p_filesz"] for each in loaded if each["p_filesz"]]
        if max([0, *ends, *(each["sh_offset"] + each["sh_size"] for each in tables.values())]) > file_bytes:
            raise ValueError
        self.segments = [
            Segment(
                each["p_vaddr"],
                each["p_memsz"],
                each.data(),
                bool(each["p_flags"] & 1),
                bool(each["p_flags"] & 2),
                each["p_paddr"],
            )
            for each in loaded
        ]
        self.data_sections: dict[str, int] = {
            each.name: each["sh_addr"] for each in sections if each.name in _DATA_SECTIONS
        }
        self.program_headers: int = (loaded[0]["p_vaddr"] if loaded else 0) + elf["e_phoff"]
        self.program_header_count: int = elf["e_phnum"]

        table, names = (tables[name].data() if name in tables else b"" for name in (".symtab", ".strtab"))
        code = {number for number, each in enumerate(sections) if each["sh_flags"] & _EXECUTABLE_SECTION}
        found: dict[int, list[Symbol]] = {_LABEL: [], _VARIABLE: [], _FUNCTION: []}
        for fields in _SYMBOLS[self.bits].iter_unpack(table if self.is_little_endian else b""):
            start, address, size, info, _, section = (
                fields if self.bits == 32 else (fields[0], *fields[4:], *fields[1:4])
            )
            if section and (kind := info & 15) in found and (kind != _LABEL or section in code):
                name = source_name(names[start : names.index(0, start)].decode(errors="replace"))
                address &= code_mask if kind == _FUNCTION else ~0
                found[kind].append(Symbol(address, size, name, is_static=info >> 4 == 0))
        self.variables = found[_VARIABLE]
        self.labels = found[_LABEL] if self.bits == 32 else []
        # Assembly often gives a function no type. `$t` and `.L1` are the assembler's own marks.
        labels = [each for each in self.labels if not each.name.startswith(("$", ".L"))]
        self.functions = found[_FUNCTION] + labels
        self.entries = {each.address for each in found[_FUNCTION] + [x for x in labels if not x.is_static]}
        # Of the C library's several names for a function, the shortest is the public one.
        by_length = sorted(found[_FUNCTION], key=lambda symbol: (-len(symbol.name), symbol.name))
        self.names = {symbol.address: symbol.name for symbol in labels + by_length}
        self._starts = sorted(self.names)

    def addresses_of(self, function: str) -> list[int]:
        """An external function hides the static ones of its name, the C library's among them."""
        named = [symbol for symbol in self.functions if symbol.name == function]
        return [symbol.address for symbol in [each for each in named if not each.is_static] or named]

    def name_at(self, address: int) -> str:
        return self.names.get(address, f"{address:#x}")

    def function_around(self, pc: int) -> str:
        return self.names[self._starts[max(bisect_right(self._starts, pc) - 1, 0)]]
