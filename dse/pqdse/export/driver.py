"""The C driver, which has the kernel's own signature. It is made from the spec alone."""

from itertools import combinations, product
from typing import Any, NamedTuple

from pqdse._engine import Program, identifier
from pqdse.export.documents import render
from pqdse.export.hardware import Json

# The status register's error bits. The code of a broken assumption lies above them.
BUS_ERROR, OVERLAP, MISALIGNED, ALARM, ZEROISED, REHEARSED = 4, 8, 16, 32, 64, 128
CODE_SHIFT = 16
_SUFFIXES = {"header": "h", "driver": "c"}


class Pair(NamedTuple):
    """Two windows that the hardware keeps in separate memories, of which one is written."""

    one: int
    other: int
    in_place: bool


def meaning_of(status: int, spec: Json) -> str:
    broken = [
        f"{each['place']}: it is assumed that {each['text']}"
        for each in spec["assumptions"]
        if each["code"] == status >> CODE_SHIFT or (each["kind"] == "overlap" and status & OVERLAP)
    ]
    if status & OVERLAP and not broken:
        broken.append("an access left its own array")
    if status & BUS_ERROR:
        broken.append("the memory refused an access")
    if status & MISALIGNED:
        broken.append("a pointer is not aligned to the words that are accessed through it")
    if status & ALARM:
        broken.append("the block raised its alarm")
    if status & ZEROISED:
        broken.append("the block was zeroised")
    return f"{'; '.join(broken)} (status {status:#x})."


def served_windows(spec: Json) -> dict[int, Json]:
    """Those that the hardware touches, by their place in the spec's list."""
    windows = spec["windows"]
    bases = [each["window"] for each in spec["interface"]["registers"] if each["role"] == "base"]
    arrays = {windows[number]["array"] for number in bases}
    return {number: each for number, each in enumerate(windows) if each["array"] in arrays}


def static_variables(spec: Json) -> list[str]:
    """Those of the program that the driver names."""
    return [each["global"] for each in served_windows(spec).values() if each["static"]]


def conflicts(windows: dict[int, Json]) -> list[Pair]:
    return [
        Pair(one, other, other in windows[one]["in_place"])
        for one, other in combinations(windows, 2)
        if windows[one]["array"] != windows[other]["array"]
        and (windows[one]["written"] or windows[other]["written"])
    ]


def _clashes(windows: dict[int, Json], sharing: dict[str, list[int]]) -> list[Json]:
    """For each two arrays, the overlaps that are unsafe and the pairs of windows to part if there is one.

    That is every pair, since an array serves an access through any of its windows. The first of a pair gives
    way if both have the same pointer, so it is the one that is not written.
    """
    clashes, unsafe = [], conflicts(windows)
    for ones, others in combinations(sharing.values(), 2):
        pairs = [
            sorted(pair, key=lambda number: windows[number]["written"]) for pair in product(ones, others)
        ]
        if signs := [each for each in unsafe if {each.one, each.other} in map(set, pairs)]:
            clashes.append({"signs": signs, "pairs": pairs})
    return clashes


def _needed(window: Json, *, limited: bool) -> list[int]:
    """The bytes that no other window may have. Hardware without a limit may touch all."""
    return (window["always_touched"] or [window["before"]] * 2) if limited else [0, window["bytes"]]


def _status_bits(protection: Json) -> dict[str, int]:
    bits = {"BUS_ERROR": BUS_ERROR, "OVERLAP": OVERLAP, "MISALIGNED": MISALIGNED}
    bits |= {"ALARM": ALARM} if protection["fault_detection"] != "none" else {}
    bits |= {"ZEROISED": ZEROISED} if protection["zeroisation_cycles"] else {}
    return bits | ({"REHEARSED": REHEARSED} if protection["fault_detection"] == "recomputation" else {})


def _is_a_count(window: Json, spec: Json) -> bool:
    """One size_t behind a pointer, as in `size_t *length`."""
    parameters = spec["function"]["parameters"]
    c_type = "" if window["parameter"] is None else parameters[window["parameter"]]["c_type"]
    return window["bytes"] == 8 and c_type.removeprefix("const ") in ("size_t *", "ptrdiff_t *")


def _values(spec: Json) -> dict[str, Any]:
    windows, registers = served_windows(spec), spec["interface"]["registers"]
    limited = {each["window"] for each in registers if each["role"] == "limit"}
    sharing: dict[str, list[int]] = {}
    for number, window in windows.items():
        sharing.setdefault(window["array"], []).append(number)
    arrays = [each["array"] for each in spec["function"]["parameters"]]
    # By parameter. One with no window of its own, such as an end, has one here only if there is no choice.
    measured_from = {
        position: sharing[array][0]
        for position, array in enumerate(arrays)
        if len(sharing.get(array, ())) == 1
    } | {window["parameter"]: number for number, window in windows.items()}
    placed = [each["parameter"] for each in registers if each["role"] == "offset"]
    loose = [position for position in placed if position not in measured_from]
    sizes = {each["name"]: each["words"] * each["word_bits"] // 8 for each in spec["memories"]}
    needed = {number: _needed(each, limited=number in limited) for number, each in windows.items()}
    clashes = _clashes(windows, sharing)
    contested = sorted({number for clash in clashes for pair in clash["pairs"] for number in pair})
    one_each = all(len(members) == 1 for members in sharing.values())
    return {
        "served": windows,
        "limited": sorted(limited),
        "has_usual_case": one_each and bool(clashes or limited) and not spec.get("masking"),
        "counts": [number for number, each in windows.items() if _is_a_count(each, spec)],
        "needed": needed,
        "clashes": clashes,
        "essential": [number for number in contested if needed[number][0] < needed[number][1]],
        "shared": [
            {
                "windows": members,
                "bytes": sizes[name],
                "positions": [at for at in loose if arrays[at] == name],
            }
            for name, members in sharing.items()
            if len(members) > 1
        ],
        "measured_from": measured_from,
        "errors": _status_bits(spec["protection"]),
        "code_shift": CODE_SHIFT,
    }


def driver_paths(program: Program) -> dict[str, list[str]]:
    """By kind. A kernel that cannot be built may have arguments that no driver could pass."""
    stems = [] if program.obstacles else [f"{identifier(program.functions[0].name)}_accelerator"]
    return {kind: [f"{stem}.{suffix}" for stem in stems] for kind, suffix in _SUFFIXES.items()}


def driver_files(spec: Json) -> dict[str, str]:
    """Their text, by their paths."""
    values = _values(spec)
    return {
        path: render(f"accelerator.{suffix}", spec, **values)
        for kind, suffix in _SUFFIXES.items()
        for path in spec["files"][kind]
    }
