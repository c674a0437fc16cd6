"""Whether a kernel's functions and tables are the same when they are compiled for its host."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from pqdse.host.arithmetic import Comparison, Difference, Place, place_of
from pqdse.host.debug_types import Module, parse_module, reached_from
from pqdse.program.compiler import front_end, source_files
from pqdse.program.kernel import Kernel

_TABLE = re.compile(r"(?:constant|global) (?:\[\d+ x )*i\d+\]* (.*?), align")


def _by_place(
    modules: list[Module], top: str, own: set[Path], folder: Path
) -> dict[Place, list[tuple[int, str]]]:
    """What the top reaches in the user's files. A template's instances share a place."""
    found = defaultdict(list)
    for number, symbol in reached_from(modules, top):
        described = modules[number].described(symbol)
        place = place_of(described if modules[number].is_function(symbol) else described.child("var"))
        directory = described.child("file").field("directory") or described.child("var").child("file").field(
            "directory"
        )
        if (folder / directory / place[0]).resolve() in own:
            found[place].append((number, symbol))
    return found


def _numbers_in(module: Module, symbol: str) -> list[str]:
    """Of an array of integers, whatever their width."""
    return [re.sub(r"\bi\d+\b", "", each) for each in _TABLE.findall(module.definitions[symbol])]


def _line_reader(kernel: Kernel, source: Path, target: Sequence[str]) -> Callable[[Place], str]:
    @cache
    def lines() -> dict[Place, str]:
        found: dict[Place, str] = defaultdict(str)
        file, number = "", 0
        for line in front_end(kernel, source, ["-E"], target).splitlines():
            if marker := re.match(r'# (\d+) "(.*)"', line):
                file, number = Path(marker[2]).name, int(marker[1])
            else:
                found[file, number] += re.sub(r"\s+", " ", line)
                number += 1
        return found

    return lambda place: lines()[Path(place[0]).name, place[1]]


def code_difference(
    kernel: Kernel, top: str, texts: tuple[list[str], list[str]], inputs: list[Path], target: Sequence[str]
) -> Difference | None:
    """`texts` has the IR of each source for x86-64 and for the host, whose flags are `target`."""
    traced, hosted = ([*map(parse_module, side)] for side in texts)
    own = {path.resolve() for path in inputs}
    ours, theirs = (_by_place(side, top, own, kernel.directory) for side in (traced, hosted))
    readers = [_line_reader(kernel, source, target) for source in source_files(kernel)]
    defined = {symbol for module in traced for symbol in module.definitions}
    defined |= {symbol for module in hosted for symbol in module.definitions}
    for place, instances in ours.items():
        if place not in theirs:
            return place, "only x86-64 uses this definition, as through #if"
        for (mine, my_symbol), (other, symbol) in zip(instances, theirs[place], strict=False):
            if traced[mine].is_function(my_symbol):
                pair = (traced[mine], my_symbol), (hosted[other], symbol)
                if found := Comparison(*pair, readers[other], defined.__contains__).difference():
                    return found
            elif _numbers_in(traced[mine], my_symbol) != _numbers_in(hosted[other], symbol):
                return place, "this variable starts with other values there"
    return None
