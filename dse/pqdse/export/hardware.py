"""The parts of the spec that describe the hardware: operators, schedule, memories and interface."""

from collections import Counter
from collections.abc import Sequence
from math import prod
from typing import Any

from pqdse._engine import (
    FINISH,
    Analysis,
    Cell,
    Code,
    Design,
    Kind,
    Memory,
    MemoryDesign,
    OperatorPrice,
    Program,
    Unit,
)
from pqdse.accelerator.block.plan import Block
from pqdse.accelerator.block.sram import WORD_BYTES
from pqdse.export.rtl_ports import Port
from pqdse.soc.preset import Soc

Json = dict[str, Any]

_NAMES = {
    Kind.SUM: "adder",
    Kind.MUL: "multiplier",
    Kind.MUX: "multiplexer",
    Kind.PICK: "multiplexer",
    Kind.EQUAL: "equality",
    Kind.LESS: "comparator",
}


def _shape(cell: Cell) -> tuple[str, int, str]:
    name, bits = _NAMES.get(cell.kind, cell.kind.name.lower()), len(cell.bits)
    match cell.kind:
        case Kind.SUM:
            return name, bits, f"{len(cell.operands)} terms"
        case Kind.MUL:
            return name, bits, " × ".join(str(len(operand)) for operand in cell.operands)
        case Kind.MUX | Kind.PICK:
            return name, bits, f"{len(cell.operands) - 1} ways"
        case Kind.EQUAL | Kind.LESS:
            return name, len(cell.operands[0]), ""
    return name, bits, ""


def _listed(counts: Counter[tuple[str, str, int, str]]) -> list[Json]:
    keys = ("part", "operator", "bits", "inputs")
    return [{**dict(zip(keys, key, strict=True)), "count": count} for key, count in sorted(counts.items())]


def built_operators(design: Design) -> list[Json]:
    cells = [cell for cell in design.core.cells if cell.kind not in (Kind.INPUT, Kind.WIRE)]
    return _listed(Counter((cell.origin.group, *_shape(cell)) for cell in cells))


def source_operators(
    code: Code, program: Program, unroll: Sequence[int], prices: Sequence[OperatorPrice]
) -> list[Json]:
    """One for each instruction and lane, before a dataflow schedule shares any."""
    counts: Counter[tuple[str, str, int, str]] = Counter()
    for instruction, price in zip(program.instructions, prices, strict=True):
        loops = code.loops_around(instruction.block)
        if price.unit is not Unit.Wire:
            part = code.loops[loops[-1]].label if loops else code.top.name
            counts[part, instruction.opcode.name.lower(), price.bits, ""] += prod(
                unroll[loop] for loop in loops
            )
    return _listed(counts)


def loops_of(code: Code, unroll: Sequence[int]) -> list[Json]:
    return [
        {
            "label": loop.label,
            "source": code.place(loop.file, loop.line),
            "lanes": lanes,
            "trip_count": loop.trip_count or None,
            "independent": loop.independent,
        }
        for loop, lanes in zip(code.loops, unroll, strict=True)
    ]


def regions_of(design: Design, passes: Sequence[int]) -> list[Json]:
    regions, memories = [], design.shape.memories
    names = {FINISH: "done"} | {region.number: region.name for region in design.regions}
    for position, region in enumerate(design.regions):
        stages = [Counter[str]() for _ in range(region.length)]
        for cell, cycle, array in design.scheduled_cells(position):
            stages[cycle][_shape(cell)[0] + ("" if array is None else f" {memories[array].name}")] += 1
        regions.append(
            {
                "name": region.name,
                "lanes": region.lanes,
                "interval": region.interval if region.repeats else None,
                "limited_by": region.limit if region.repeats else None,
                "passes": passes[region.number],
                "next": [names[to] for to in region.exits],
                "stages": [dict(stage) for stage in stages],
            }
        )
    return regions


def memories_of(
    analysis: Analysis, memories: Sequence[Memory], used: Sequence[int], block: Block
) -> list[Json]:
    listed = []
    flagged = {each.array for each in block.moved if each.flagged}
    for array in used:
        memory = memories[array]
        banking = {"banks": memory.banks, "bank_map": memory.bank_map.name.lower(), "ports": memory.ports}
        listed.append(
            {
                "name": memory.name,
                "symbol": memory.symbol,
                "kind": memory.kind.name.lower(),
                "storage": "rom" if memory.constant and not memory.in_sram else memory.storage,
                "words": memory.words,
                "word_bits": memory.width,
                "written": array in analysis.stored,
                "flagged": array in flagged,
                "in_flip_flops": not memory.outside and block.in_flops(array, memory),
                **(dict.fromkeys(banking) if memory.outside else banking),
            }
        )
    return listed


def cache_of(design: MemoryDesign, soc: Soc) -> tuple[Json, Json]:
    cache = {
        "bytes": design.cache_size,
        "ways": design.cache_assoc,
        "line_bytes": design.cache_line,
        "ports": design.cache_ports,
        "misses_in_flight": design.misses_in_flight,
        "hit_cycles": soc.memory.cache_hit_cycles,
        "bus_bytes": design.bus_width,
        "lookahead": design.cache_lookahead,
    }
    return cache, {
        "entries": design.tlb_entries,
        "ports": design.cache_ports,
        "miss_cycles": soc.memory.tlb_miss_cycles,
    }


def sram_of(block: Block, memories: Sequence[Memory], statics: bytes) -> Json | None:
    if not block.sram:
        return None
    return {
        "banks": block.sram_banks,
        "row_bytes": block.sram_banks * WORD_BYTES,
        "port_bytes": list(block.sram.widths),
        "workspace_bytes": block.sram.workspace_bytes,
        "places": {memories[array].name: place for array, place in block.sram.places},
        "statics": statics.hex(),
        "keeps_state": any(memories[array].internal for array, _ in block.sram.places),
    }


def interface_of(block: Block, ports: Sequence[Port]) -> Json:
    settings = ", ".join(register.name for register in block.settings)
    steps = [
        ("Wait until the busy bit of status is clear.", True),
        (f"Write the registers {settings}. They keep their values from call to call.", settings),
        ("Make the caller's stores visible with a fence, and write 1 to control.", True),
        ("The block reads and writes the caller's memory through its data port.", block.moved),
        ("The block reaches the caller's memory through its coherent cache.", block.cache),
        ("The block works on the caller's memory in place, through its ports to the SRAM.", block.sram),
        ("Wait for the done bit of status, or for irq. Any higher bit of status is an error.", True),
        ("Read result.", block.result_bits),
        ("Write 2 to status, which clears done and irq.", True),
        (
            "That run was the rehearsal, and set bit 7, which is no error. Repeat these steps. Write 4 to "
            "control unless only that bit differs between the two runs' statuses and results.",
            block.protection.recomputes,
        ),
        ("Read status again. If the alarm is set, trust no output of the call.", block.protection.detects),
    ]
    keys = ("name", "role", "offset", "bits", "access", "description", "parameter", "window", "array")
    return {
        "bus": block.bus,
        "data_bytes": block.bus_bytes if block.moved else None,
        "address_bits": block.address_bits,
        "registers": [{key: getattr(each, key) for key in keys} for each in block.registers],
        "protocol": [step for step, applies in steps if applies],
        "ports": [port._asdict() for port in ports],
    }
