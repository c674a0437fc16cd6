"""Where a function computes otherwise on a 32-bit host than on x86-64, from the unoptimised IR of both.

The two have the same operations in the same order, unless the preprocessor chose other code. An operation
that is narrower on the host still gives the same low 32 bits. So it matters only if it can overflow them, and
something then looks at the rest.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from pqdse.host.debug_types import Module, Node

_INSTRUCTION = re.compile(r"^  (?:(%[\w.$-]+) = )?(\w+) (.*?)(?:, align \d+)?, !dbg !(\d+)", re.M)
_VALUE = re.compile(r"(?<![\w.$#-])(%[\w.$-]+|-?\d+|poison)(?=,|\)| to |$)")
_GROWING = ("add", "sub", "mul", "shl")
_READS_HIGH_BITS = ("lshr", "ashr", "udiv", "sdiv", "urem", "srem", "icmp")
_OPERATORS = (*_GROWING, *_READS_HIGH_BITS, "and", "or", "xor")
_LONG = re.compile(r"(?<!long )\blong\b(?! long| double)|\b\d\w*(?<![lL])[lL][uU]?\b")
_SIZE_OF_A_VARIABLE = re.compile(
    r"offsetof|sizeof(?!\s*\(\s*((un)?signed |long|s?size_t|u?intptr_t|void\s*\*))"
)
# No count of bytes is scaled by as much.
_LARGE_FACTOR = 1 << 16
_WORD = 1 << 32

Place = tuple[str, int]
Difference = tuple[Place, str]


class _Step(NamedTuple):
    result: str
    opcode: str
    text: str
    bits: int  # of the first integer that it names
    values: list[str]
    place: Place

    def value(self, position: int) -> str:
        """Empty where there is none: globals and floats are not listed."""
        return self.values[position] if -len(self.values) <= position < len(self.values) else ""

    @property
    def numbers(self) -> list[int]:
        return [int(each) for each in self.constants if each != "poison"]

    @property
    def constants(self) -> list[str]:
        return [each for each in self.values if not each.startswith("%")]

    @property
    def is_signed(self) -> bool:
        return self.opcode in ("sdiv", "srem", "ashr") or bool(re.match(r"nsw |s[lg][te] ", self.text))

    def converts(self, opcode: str, to: int) -> bool:
        return self.opcode == opcode and self.bits == 96 - to and self.text.endswith(f" to i{to}")


def place_of(node: Node) -> Place:
    """Of a location, a function or a variable."""
    file = (node if node.field("file") else node.child("scope")).child("file")
    return file.field("filename"), int(node.field("line") or 0)


def _steps(module: Module, symbol: str) -> list[_Step]:
    found = []
    for result, opcode, text, location in _INSTRUCTION.findall(module.definitions[symbol]):
        width = re.search(r"\bi(\d+)\b", text)
        bits, place = int(width[1]) if width else 0, place_of(module.node(location))
        found.append(_Step(result, opcode, text, bits, _VALUE.findall(text), place))
    return found


def _is_work(step: _Step) -> bool:
    """Not what only lays out bit fields, pointers and structs."""
    if step.opcode in _OPERATORS:
        return step.bits > 1 and not step.result.startswith(("%bf.", "%sub.ptr.div"))
    if step.opcode == "call":
        return "@llvm." not in step.text and " asm " not in step.text and bool(step.constants)
    # One compiler clears the rest of an initialised struct member by member, and the other with memset.
    if step.opcode == "store" and step.constants == ["0"]:
        return False
    return step.opcode in ("store", "ret") and step.text.startswith("i") and bool(step.constants)


def _long_variables(module: Module, symbol: str) -> set[str]:
    declared = re.findall(r"#dbg_declare\(ptr (%[\w.$-]+), !(\d+)", module.definitions[symbol])
    return {name for name, node in declared if "long" in module.node(node).child("type").unwrapped()[1]}


class Comparison:
    """`line_at` gives a line after the host's preprocessor. `is_defined` knows the program's functions."""

    def __init__(
        self,
        traced: tuple[Module, str],
        hosted: tuple[Module, str],
        line_at: Callable[[Place], str],
        is_defined: Callable[[str], bool],
    ) -> None:
        self._ours, self._theirs, self._line_at = _steps(*traced), _steps(*hosted), line_at
        self._our_sources = {step.result: step for step in self._ours}
        self._their_sources = {step.result: step for step in self._theirs}
        longs = _long_variables(*hosted)
        self._lines_with_long = {step.place for step in self._theirs if longs.intersection(step.values)}
        self._longs = longs
        # Each C library has macros of its own.
        self._library_lines = {
            step.place
            for step in (*self._ours, *self._theirs)
            if step.opcode == "call" and (name := re.search(r"@(?!llvm\.)([\w.$]+)\(", step.text))
            if not is_defined(name[1])
        }

    def difference(self) -> Difference | None:
        ours, theirs = (
            [step for step in side if _is_work(step) and step.place not in self._library_lines]
            for side in (self._ours, self._theirs)
        )
        narrowed = {}
        for mine, other in zip_longest(ours, theirs):
            if not mine or not other or mine.place != other.place:
                place = min(step.place for step in (mine, other) if step)
                return place, "the compilers differ on this code, as through #if"
            if cause := self._mismatch(mine, other):
                return other.place, cause
            if other.opcode in _OPERATORS and other.bits < mine.bits:
                narrowed[other.result] = mine
        return self._conversion() or self._overflow(narrowed)

    def _has_long(self, place: Place) -> bool:
        return place in self._lines_with_long or bool(_LONG.search(self._line_at(place)))

    def _mismatch(self, mine: _Step, other: _Step) -> str | None:
        modulus = _WORD if other.bits < mine.bits or mine.opcode == "call" else 1 << 128
        for one, two in zip_longest(mine.constants, other.constants, fillvalue="poison"):
            same = one == two or ("poison" not in (one, two) and (int(one) - int(two)) % modulus == 0)
            if not same and not _SIZE_OF_A_VARIABLE.search(self._line_at(other.place)):
                return (
                    f"a constant is {two.replace('poison', 'undefined')} there and {one} where it is traced"
                )
        amount = other.value(1) if other.opcode == "shl" else ""
        if other.bits < mine.bits and amount.isdecimal() and int(amount) >= other.bits:
            return f"this shifts 32 bits by {amount}"
        if mine.is_signed != other.is_signed:
            sources = [self._our_sources.get(value) for value in mine.values]
            can_be_negative = any(each and each.opcode != "zext" for each in sources)
            if other.opcode not in _GROWING and (can_be_negative or any(each < 0 for each in mine.numbers)):
                return "this is signed on one and unsigned on the other"
        elif mine.opcode != other.opcode:
            return "the compilers differ on this code, as through #if"
        return None

    def _conversion(self) -> Difference | None:
        """To `long`, of a value that only 64 bits can hold."""
        cuts = [
            Counter(step.place for step in side if step.converts("trunc", 32))
            for side in (self._theirs, self._ours)
        ]
        places = list(cuts[0] - cuts[1])
        unsigned = {step.result for step in self._ours if step.converts("zext", 64)}
        for step in self._ours:
            if step.opcode == "store" and step.value(0) in unsigned and step.value(-1) in self._longs:
                places.append(step.place)
        for extension in ("sext", "zext"):
            ours = {step.place for step in self._ours if step.converts(extension, 64)}
            other = "zext" if extension == "sext" else "sext"
            others = {step.place for step in self._ours if step.converts(other, 64)}
            places += [
                step.place
                for step in self._theirs
                if step.converts(extension, 64) and step.place in others - ours
                if _LONG.search(self._line_at(step.place))
            ]
        found = next(filter(self._has_long, places), None)
        return found and (found, "this converts a value to long, which has 32 bits there")

    def _is_hashed(self, step: _Step) -> bool:
        """Whether it adds to a multiple of a variable, which gets the result."""
        scaled = [self._their_sources.get(value) for value in step.values]
        loads = [
            self._their_sources.get(value)
            for each in scaled
            if each and each.opcode in ("mul", "shl")
            for value in each.values
        ]
        variables = {each.value(-1) for each in loads if each and each.opcode == "load"} - {""}
        stored = (each for each in self._theirs if each.opcode == "store" and each.place == step.place)
        return any(each.value(-1) in variables for each in stored)

    def _can_overflow(self, step: _Step, mine: _Step) -> bool:
        if step.opcode in ("add", "xor") and not step.is_signed and self._is_hashed(step):
            return True
        if step.opcode in _GROWING and step.is_signed != mine.is_signed:
            return True
        # A signed overflow and a shift by too much are undefined there.
        if step.is_signed or step.opcode not in (*_GROWING, "xor") or step.value(0) == "1":
            return False
        if step.opcode == "xor":
            return "-1" in mine.constants and bool(_LONG.search(self._line_at(step.place)))
        factors = [1 << int(step.value(1))] if step.opcode == "shl" and step.value(1).isdecimal() else []
        factors += [abs(each) for each in step.numbers if step.opcode == "mul"]
        most = self._greatest(mine.result)
        if most is None:
            return max(factors, default=0) >= _LARGE_FACTOR
        # A cast to size_t says that a product or a sum is a count.
        return most >= _WORD and bool(_LONG.search(self._line_at(step.place)))

    def _greatest(self, value: str) -> int | None:
        """Of a value on x86-64, as unsigned. None for what comes from a size_t."""
        if not (step := self._our_sources.get(value)):
            return int(value) % _WORD**2 if value.removeprefix("-").isdecimal() else None
        whole = (1 << step.bits) - 1
        if step.opcode not in (*_OPERATORS, "zext", "sext"):
            return whole if 0 < step.bits < 64 or step.opcode == "trunc" else None
        bounds = [bound for each in step.values if (bound := self._greatest(each)) is not None]
        if not bounds or len(bounds) < len(step.values):
            return None
        first, last = bounds[0], bounds[-1]
        if step.opcode in ("zext", "sext"):
            return first if step.opcode == "zext" or first <= whole // 2 else _WORD**2
        known = {"add": first + last, "mul": first * last, "shl": first << min(last, 64), "and": min(bounds)}
        known |= dict.fromkeys(("or", "xor"), (1 << max(bounds).bit_length()) - 1)
        return min(known.get(step.opcode, first if step.opcode in ("lshr", "udiv", "urem") else whole), whole)

    def _takes_a_sign(self, step: _Step) -> bool:
        source = self._their_sources.get(step.value(0))
        return step.opcode == "lshr" and step.value(1) == "31" and bool(source and source.opcode != "load")

    def _overflow(self, narrowed: dict[str, _Step]) -> Difference | None:
        """Follows the values and variables of which only the low 32 bits agree."""
        cut: set[str] = set()
        wide = {step.value(-1) for step in self._ours if step.opcode == "store" and step.bits == 64} - {""}
        for step in self._theirs * 2 if narrowed else ():
            mine, is_cut = narrowed.get(step.result), not cut.isdisjoint(step.values)
            if mine and step.opcode in _READS_HIGH_BITS:
                if is_cut or self._takes_a_sign(step):
                    return step.place, "this reads a size_t or long that can have wrapped at 32 bits there"
            elif mine:
                masked = step.opcode == "and" and any(0 <= each < _WORD for each in mine.numbers)
                if (is_cut and not masked) or self._can_overflow(step, mine):
                    cut.add(step.result)
            elif step.opcode == "store" and step.value(0) in cut and step.value(-1) in wide:
                cut.add(step.value(-1))
            elif step.opcode == "load" and is_cut:
                cut.add(step.result)
            elif is_cut and step.text.endswith(" to i64"):
                return step.place, "this widens a size_t or long that can have wrapped at 32 bits there"
        return None
