"""The fixed-against-random t-test on the toggles of a design's core and banks."""

from collections.abc import Sequence
from functools import reduce
from operator import xor
from typing import NamedTuple

from pqdse._engine import Design, Experiment, LeakageFindings, Memory, Trace, images_of, run_experiment
from pqdse.accelerator.constant_time import resolve_secrets
from pqdse.accelerator.static.masked import in_banks
from pqdse.accelerator.static.model import StaticModel
from pqdse.base.errors import InputError, PqdseError
from pqdse.design.point import Point
from pqdse.export.hardware import Json
from pqdse.program.kernel import Kernel
from pqdse.program.traces import load_trace

THRESHOLD = 4.5
MAX_TRACES = 100_000_000
# Random secrets may make a call longer, if they steer it. It is cut short at this many times main's.
_LONGEST_CALL = 4


class LeakageTest(NamedTuple):
    traces: int = 100_000
    randomness: bool = True  # or else every mask and the generator's seed is 0, which must leak
    seed: int = 1

    def check(self, kernel: Kernel) -> None:
        if not kernel.secrets:
            raise InputError(
                f"the leakage test needs the secrets of {kernel.name}. Name them with --secrets."
            )
        if not 0 < self.traces <= MAX_TRACES:
            raise InputError(f"Ask for 1 to {MAX_TRACES:,} traces.")


def _residue(design: Design, word: int, bits: int) -> int:
    """The one word that stands for all that are equal to it in this design's shares."""
    scheme = design.analysis.masked
    if not (scheme and scheme.modulus.value):
        return word
    return (word - (word >> bits - 1 << bits if scheme.modulus.is_signed else 0)) % scheme.modulus.value


def _joined(design: Design, shares: Sequence[int], bits: int) -> int:
    scheme = design.analysis.masked
    if scheme and (modulus := scheme.modulus.value):
        return sum(_residue(design, share, bits) for share in shares) % modulus
    return reduce(xor, shares, 0)


def words_of(contents: Sequence[int], memory: Memory) -> list[int]:
    size = memory.word_bytes
    return [int.from_bytes(contents[at * size : (at + 1) * size], "little") for at in range(memory.words)]


def outputs_of(design: Design, found: LeakageFindings, array: int) -> list[int]:
    """What the first run left in an array, with its shares joined."""
    scheme, words = design.analysis.masked, found.words
    if not (scheme and scheme.arrays[array]):
        return words[array]
    shares = zip(*(words[share] for share in scheme.arrays[array]), strict=True)
    return [_joined(design, each, design.shape.memories[array].width) for each in shares]


def _require_outputs(design: Design, trace: Trace, found: LeakageFindings) -> None:
    """A simulation that computed something else would say nothing of the design."""
    scheme, wrong = design.analysis.masked, []
    for array, image in enumerate(images_of(trace, 0)):
        memory = design.shape.memories[array]
        if memory.shared and array in design.core.used:
            wanted = words_of(image.after, memory)
            if scheme and scheme.arrays[array]:
                wanted = [_residue(design, word, memory.width) for word in wanted]
            wrong += [memory.name] * (outputs_of(design, found, array) != wanted)
    result = trace.invocations[0].result % (1 << design.analysis.code.top.result_width)
    if wrong := wrong + ["the result"] * (reduce(xor, found.result, 0) != result):
        raise PqdseError(f"in the leakage test's simulation, {wrong[0]} is not what the C gives.")


def prepare(model: StaticModel, point: Point, trace: Trace) -> tuple[Design, Experiment]:
    """Of main's first call. `trace` has values. Arrays in a cache or the host's SRAM are put in banks."""
    point, images = in_banks(point), images_of(trace, 0)
    model = model.of(point)
    design, cycles = model.delivery(point).design, model.simulate(point)[1].cycles[0]
    memories, experiment = design.shape.memories, Experiment(*resolve_secrets(model.kernel, trace.program))
    experiment.contents = [
        images[number].before if memories[number].shared else array.contents
        for number, array in enumerate(trace.program.arrays)
    ]
    experiment.arguments, experiment.cycle_limit = trace.invocations[0].arguments, _LONGEST_CALL * cycles
    experiment.order = 2 if point["masking"] == 2 else 1
    return design, experiment


def measure_leakage(model: StaticModel, point: Point, test: LeakageTest) -> Json:
    """Its entries for the spec's `verification`."""
    trace = load_trace(model.kernel, inline=True, values=True)
    design, experiment = prepare(model, point, trace)
    experiment.traces, experiment.is_random, experiment.seed = test
    found = run_experiment(design, experiment)
    _require_outputs(design, trace, found)
    registers, nets = (
        max((abs(t), cycle) for by_cycle in series for cycle, t in enumerate(by_cycle))
        for series in (found.registers, found.nets)
    )
    return {
        "leakage_max_t": round(max(registers, nets)[0], 2),
        "leakage_cycle": max(registers, nets)[1],
        "leakage_register_t": round(registers[0], 2),
        "leakage_net_t": round(nets[0], 2),
        "leakage_traces": found.traces,
        "leakage_order": experiment.order,
        "leakage_randomness": test.randomness,
    }
