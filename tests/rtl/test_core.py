"""The core alone, simulated cell by cell on inputs that were not traced: what it computes and reports."""

import math
import random
from functools import cache, reduce
from graphlib import TopologicalSorter
from itertools import takewhile
from operator import and_, or_, xor
from pathlib import Path

import pytest

from pqdse._engine import AssumptionKind, Kind
from pqdse.design.point import make_point
from pqdse.explore.models import open_embedded
from pqdse.program.resolve import resolve_kernel
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

SOURCE = Path(__file__).with_name("assumptions.c")
SHAPES = [
    {},
    {"pipelining": True, "scratchpad_ports": 2, "clock_ns": 1.5},
    {"pipelining": True, "unroll": 4, "banks": 3, "scratchpad_ports": 2, "clock_ns": 2},
    {"unroll": 12, "banks": 4, "bank_map": "xor"},
]
OPERATORS = {
    Kind.WIRE: lambda cell, a: a,
    Kind.NOT: lambda cell, a: ~a,
    Kind.AND: lambda cell, *words: reduce(and_, words),
    Kind.OR: lambda cell, *words: reduce(or_, words),
    Kind.XOR: lambda cell, *words: reduce(xor, words),
    Kind.MUX: lambda cell, select, yes, no: yes if select else no,
    Kind.PICK: lambda cell, on, *words: reduce(or_, (word * (on >> at & 1) for at, word in enumerate(words))),
    Kind.SUM: lambda cell, *words: sum(
        -a if minus else a for a, minus in zip(words, cell.negative, strict=True)
    ),
    Kind.MUL: lambda cell, *words: math.prod(
        word - (word >> len(bits) - 1 << len(bits)) * bool(cell.negative)
        for word, bits in zip(words, cell.operands, strict=True)
    ),
    Kind.EQUAL: lambda cell, a, b: a == b,
    Kind.LESS: lambda cell, a, b: a < b,
}


@cache
def model_of(top):
    kernel = resolve_kernel([str(SOURCE)], top=top)
    return open_embedded(kernel, load_technology("nangate45"), load_soc(), ["static"]).models["static"]


class Bench:
    def __init__(self, top, settings):
        model = model_of(top)
        design = model.design(model.shape(make_point({"schedule": "static", "memory": "dma", **settings})))
        self.assumptions, core = model.program.assumptions, design.core
        self.memories = [design.shape.memories[array] for array in core.used]
        self.inputs, self.outputs = core.module.inputs, core.module.outputs
        cells = [(cell, cell.bits, cell.operands) for cell in core.cells if cell.kind is not Kind.INPUT]
        self.registers = [each for each in cells if each[0].kind is Kind.REGISTER]
        gates = {each[0].id: each for each in cells if each[0].kind is not Kind.REGISTER}
        drivers = {bit: number for number, (_, bits, _) in gates.items() for bit in bits}
        sources = {
            n: {drivers[bit] for bit in sum(each[2], ()) if bit in drivers} for n, each in gates.items()
        }
        self.gates = [gates[number] for number in TopologicalSorter(sources).static_order()]
        self.levels, self.noise = {0: 0, 1: 1}, random.Random(1)
        for bits in [*(cell.bits for cell in self.inputs.values()), *(each[1] for each in self.registers)]:
            self.set(bits, self.noise.getrandbits(len(bits)))

    def get(self, bits):
        return sum(self.levels[bit] << at for at, bit in enumerate(bits))

    def set(self, bits, value):
        self.levels.update((bit, value >> at & 1) for at, bit in enumerate(bits))

    def serve(self, memory, words):
        """Each bank's reads come before its writes."""
        places = {memory.place_of(index): index for index in range(memory.words)}
        for bank in range(memory.banks):
            name, before = f"{memory.symbol}_bank{bank}", list(words)
            for port in range(memory.ports):

                def part(bits, port=port):
                    return bits[len(bits) // memory.ports * port :][: len(bits) // memory.ports]

                signals = (self.outputs[f"{name}_{each}"] for each in ("enable", "write", "address", "wdata"))
                enable, write, row, data = map(self.get, map(part, signals))
                if enable:
                    self.accesses.append((self.cycles, memory.name, places[bank, row], write))
                if enable and write:
                    words[places[bank, row]] = data
                elif enable:
                    yield part(self.inputs[f"{name}_rdata"].bits), before[places[bank, row]]

    def tick(self, arrays=None, **levels):
        for name, cell in self.inputs.items():
            if name in levels or name.endswith("_hold"):
                self.set(cell.bits, levels.get(name, self.noise.random() < 0.1))
        for cell, bits, operands in self.gates:
            self.set(bits, OPERATORS[cell.kind](cell, *map(self.get, operands)))
        ended = self.get(self.outputs["finish"]), self.get(self.outputs.get("error", ()))
        changes = [
            each for memory in self.memories if arrays for each in self.serve(memory, arrays[memory.name])
        ]
        for _, bits, operands in self.registers:
            enable, value, reset = map(self.get, operands)
            changes += [(bits, 0 if reset else value)] * (enable or reset)
        for bits, value in changes:
            self.set(bits, value)
        return ended

    def call(self, *arguments, **arrays):
        """The result, or the kind of assumption that it broke. The arrays change in place."""
        self.accesses, self.cycles = [], 0
        self.tick(reset=1, start=0, **{f"argument{at}": value for at, value in enumerate(arguments)})
        self.tick(reset=0, start=1, **{name: 0 for name in self.inputs if name.endswith("_hold")})
        for self.cycles in range(2000):
            finished, error = self.tick(arrays, start=0)
            if finished:
                self.tick()
                return self.assumptions[error - 1].kind if error else self.get(self.outputs.get("result", ()))
        raise TimeoutError


def test_a_store_outside_its_array_is_reported_and_suppressed():
    bench = Bench("poke", {})
    for at in [-1, 12, 16, 2**8 + 1, 2**30, 2**32 + 2, -(2**32), 2**61 + 3, *range(12)]:
        cells = [0] * 12
        assert bench.call(0, at, 9, cells=cells) == (0 if 0 <= at < 12 else AssumptionKind.Size)
        assert cells == [9 * (index == at) for index in range(12)]


@pytest.mark.parametrize("shape", SHAPES[:3])
def test_a_pointer_may_stray_but_not_be_used_there(shape):
    cells, shifted, walk = list(range(5, 17)), Bench("shifted_sum", shape), Bench("walk", shape)
    assert shifted.call(0, 100003, 100012, cells=cells) == sum(cells[3:])
    assert shifted.call(0, 100003, 100013, cells=cells) == AssumptionKind.Size
    assert shifted.call(0, 99999, 100002, cells=cells) == AssumptionKind.Size
    assert walk.call(0, 11, 2, cells=cells) == 3 * 5 + 16
    assert walk.call(0, 2**40, 1, cells=cells) == 5
    for stride in (6, 64, 2**30, 2**50):
        assert walk.call(0, stride, 3, cells=cells) == AssumptionKind.Size


@pytest.mark.parametrize("shape", SHAPES[1:3])
def test_a_flattened_nest_can_skip_and_leave_its_loops(shape):
    bench, draw = Bench("ragged", shape), random.Random(4)
    for stop in (0, 1, 2, 3, 9):
        lengths, cells = [draw.randrange(4) for _ in range(4)], [draw.randrange(4) for _ in range(12)]
        wanted, total = list(cells), 0
        for row, length in enumerate(lengths):
            places = range(3 * row, 3 * row + length)
            visited = list(takewhile(lambda at: cells[at] != stop, places))  # noqa: B023
            for at in visited:
                wanted[at] += row
            if len(visited) < length:
                break
            total = 5 * total + sum(cells[at] for at in visited)
        assert (bench.call(0, 0, stop, cells=cells, lengths=lengths), cells) == (total, wanted)


def test_alignment_does_not_come_from_the_trace():
    data = random.Random(2).randbytes(48)
    assert Bench("unaligned", {}).call(0, 7, cells=list(data)) == int.from_bytes(data[7:11], "little")


def test_a_call_that_was_left_out_is_reported():
    bench = Bench("reseed", {})
    assert [bench.call(41), bench.call(0), bench.call(6)] == [42, AssumptionKind.Unreached, 7]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_false_claim_of_independence_never_gives_a_wrong_result(shape):
    bench, draw, reported = Bench("scatter", shape), random.Random(3), 0
    for gap in [0, 0, *range(1, 12)]:
        places, cells = draw.sample(range(12), 12), [draw.getrandbits(32) for _ in range(12)]
        first = draw.randrange(12 - gap)
        places[first + gap] = places[first]
        wanted = list(cells)
        for place in places:
            wanted[place] = (wanted[place] ** 2 + 1) % 2**32
        outcome = bench.call(cells=cells, places=places)
        reported += outcome == AssumptionKind.Independence
        assert (outcome, cells) == (0, wanted) or (gap and outcome == AssumptionKind.Independence)
    assert reported or not shape


@pytest.mark.parametrize("shape", SHAPES)
def test_volatile_accesses_all_happen_in_order(shape):
    bench = Bench("strobe", shape)
    assert bench.call(5, ports=[0, 0], other=[0]) == 5
    each_pass = [("ports", 1, 0), ("ports", 0, 1), ("ports", 0, 1), ("other", 0, 0), ("other", 0, 0)]
    assert [access[1:] for access in bench.accesses][2:-1] == 4 * each_pass
    assert len({access[0] for access in bench.accesses}) == 23
