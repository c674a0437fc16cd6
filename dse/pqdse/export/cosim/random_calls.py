"""Seeded random calls through the driver and the RTL, against the kernel's C compiled for this machine."""

import os
import re
import subprocess
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pqdse.base.errors import PqdseError
from pqdse.export.cosim.linking import bitcode_of, link
from pqdse.export.cosim.reference import CHECKING_FLAGS, Reference, instrument
from pqdse.export.cosim.simulator import compile_design, libraries
from pqdse.export.documents import render
from pqdse.export.driver import conflicts, meaning_of, served_windows
from pqdse.export.hardware import Json
from pqdse.program.compiler import MESSAGE_LINES, run_clang
from pqdse.program.flags import own_flags
from pqdse.program.kernel import Kernel
from pqdse.program.tracer import BITCODE_FLAGS

MAX_CALLS = 10_000_000
_PARTS = ("call", "software", "draw", "compare", "random_calls")
# Behind a pointer that the hardware never follows, for the C and the driver to read.
_UNUSED_WINDOW = {
    "global": None,
    "before": 0,
    "bytes": 4096,
    "word_bytes": 1,
    "size_from": None,
    "used": False,
}
# Optimising the simulator takes about as long as simulating this many cycles without.
_CYCLES_WORTH_OPTIMISING = 400_000


class Trial(NamedTuple):
    calls: int = 200
    seed: int = 1


class Findings(NamedTuple):
    traced_cycles: list[int]  # of each of main's calls, or of its first thousand
    matched: int  # random calls whose outputs were the C's
    refused: int  # those that broke an assumption, and rightly ended with an error status
    unreached: list[str]  # the kernel's lines with code that no call ran
    fault: list[str]  # the first thing that the hardware did wrong, and the inputs of that call


def _buffers(spec: Json) -> list[Json]:
    """A window for each global that the kernel shares, and for each pointer to data that has none."""
    served = served_windows(spec)
    buffers = [{**each, "used": number in served} for number, each in enumerate(spec["windows"])]
    taken = {each["parameter"] for each in buffers}
    arrays = {each["array"] for each in buffers}
    for position, each in enumerate(spec["function"]["parameters"]):
        points_to_data = "*" in each["c_type"] and ")(" not in each["c_type"]
        if points_to_data and position not in taken and each["array"] not in arrays:
            buffers.append({**_UNUSED_WINDOW, "name": each["name"], "parameter": position, "array": None})
    limits = {frozenset(pair[:2]): "IN_PLACE" if pair.in_place else "NEVER" for pair in conflicts(served)}
    for number, each in enumerate(buffers):
        each["overlaps"] = [limits.get(frozenset((number, other)), "ANY") for other in range(len(buffers))]
    return buffers


def _argument(position: int, parameter: Json, buffers: list[Json]) -> Json:
    own = [number for number, each in enumerate(buffers) if each["parameter"] == position]
    beside = [number for number, each in enumerate(buffers) if each["array"] == parameter["array"]]
    if own or (parameter["array"] and beside):
        role = "POINTER" if own else "POSITION"
    else:
        role = "FIXED" if parameter["expression"] or "*" in parameter["c_type"] else "SCALAR"
    return {**parameter, "role": role, "window": [*own, *beside, 0][0]}


def _tested_pointers(parameters: list[Json]) -> list[Json]:
    """Those in memory that the driver only compares, with null or a function. They keep main's values."""
    expressions = [each["expression"] for each in parameters if each["expression"]]
    loads = []
    for text in expressions:
        for found in re.finditer(re.escape("(*(void **)("), text):
            depths = list(accumulate((letter == "(") - (letter == ")") for letter in text[found.start() :]))
            loads.append(text[found.start() :][: depths.index(0) + 1])
    fixed = {"name": "", "c_type": "void *", "bits": 64, "array": None}
    return [{**fixed, "expression": load} for load in dict.fromkeys(loads) if load not in expressions]


def _plan(spec: Json) -> str:
    buffers, parameters = _buffers(spec), spec["function"]["parameters"]
    shared = [each["array"] for each in buffers]
    arguments = [_argument(*each, buffers) for each in enumerate(parameters + _tested_pointers(parameters))]
    ends = [each for each in arguments if each["role"] == "POSITION"]
    masking = spec["masking"] or {"modulus": None, "residues": None, "windows": []}
    modulus = masking["modulus"] or 0
    return render(
        "random_calls.c",
        spec,
        buffers=buffers,
        arguments=arguments,
        arrays=shared,
        modulus=modulus if modulus.bit_count() > 1 else 0,
        unreduced=[each["window"] for each in masking["windows"] if masking["residues"] == "unreduced"],
        ambiguous=[each["array"] for each in ends if shared.count(each["array"]) > 1],
        keeps_state=any(each["kind"] == "global" and each["name"] not in shared for each in spec["memories"]),
    )


def _reference(handoff: Path, spec: Json, kernel: Kernel, folder: Path) -> Reference:
    (plan := folder / "plan.c").write_text(_plan(spec))
    bitcode = bitcode_of(kernel, [*BITCODE_FLAGS, "-DPQDSE_TRACING", *CHECKING_FLAGS], folder)
    linked = link(kernel, bitcode, spec, plan, handoff)
    places = [each["place"].rpartition(":") for each in spec["assumptions"] if each["kind"] == "unreached"]
    return instrument(linked, {(Path(file).name, int(line)) for file, _, line in places}, folder)


def _unreached(reference: Reference, reached: set[int]) -> list[str]:
    places = {place for number, block in reference.blocks.items() if number not in reached for place in block}
    return [f"{Path(file).name}:{line}" for file, line in sorted(places)]


def _run(executable: Path, kernel: Kernel, request: str) -> dict[str, list[str]]:
    report = executable.with_name("report")
    done = subprocess.run(
        [executable, *kernel.args],
        cwd=kernel.directory,
        env={**os.environ, "PQDSE_RANDOM_CALLS": f"{request} {report}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    lines: dict[str, list[str]] = defaultdict(list)
    for line in report.read_text(errors="replace").splitlines() if report.exists() else []:
        keyword, _, value = line.partition(" ")
        lines[keyword].append(value)
    said = done.stdout.decode(errors="replace").splitlines()
    if not lines["finished"]:
        problem = (
            f"the program of '{kernel.name}' ended with status {done.returncode} during the random calls."
        )
        raise PqdseError("\n".join([problem, *said[-MESSAGE_LINES:]]))
    lines["simulator"] = [line for line in said if "%Error" in line or "%Fatal" in line][:MESSAGE_LINES]
    return lines


def random_calls(handoff: Path, spec: Json, kernel: Kernel, trial: Trial) -> Findings:
    """Main's own calls come first. The random ones go on until enough have matched, or one is wrong."""
    with TemporaryDirectory(prefix="pqdse-calls-") as name:
        folder = Path(name)
        reference = _reference(handoff, spec, kernel, folder)
        optimise = spec["targets"]["cycles"] * trial.calls > _CYCLES_WORTH_OPTIMISING
        compile_design(handoff, spec, folder / "design.o", folder, optimise=optimise)
        inputs = [reference.program, folder / "design.o", *own_flags(kernel), "-O0", *libraries(*_PARTS)]
        run_clang(kernel, [*inputs, "-o", folder / "calls"])
        lines = _run(folder / "calls", kernel, f"{trial.calls} {trial.seed}")
    fault = []
    if lines["fault"]:
        status = int(lines["status"][0])
        cause = f": {meaning_of(status, spec)}" if status else "."
        fault = [lines["fault"][0] + cause, *lines["simulator"], *lines["input"]]
    unreached = _unreached(reference, set(map(int, lines["reached"])))
    return Findings(
        list(map(int, lines["traced"])), len(lines["matched"]), len(lines["refused"]), unreached, fault
    )
