"""What a back-end flow needs beside the RTL, and what synthesis makes of the block."""

import csv
import io
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.price import added
from pqdse.accelerator.block.timing import longest_path_ns
from pqdse.base.messages import tell
from pqdse.export.protection import units
from pqdse.export.rtl_files import ports, private_banks, render
from pqdse.logic.gates import ACTIVITY, Cost, Gates, total
from pqdse.logic.liberty import Library
from pqdse.logic.synthesis import ABC_SCRIPT, Synthesis, synthesise

# The share of a cycle that the constraints leave to the SoC on each side of a port.
PORT_SHARE = 0.2
# OpenSTA takes a port with brackets in its name for unconnected, and a clock that leaves by a port for data.
CUT_MACROS = """\
flatten
rename -hide {macros}
rename -enumerate -pattern pqdse_macro% {macros}
expose -evert -sep _ {macros}
delete -port w:pqdse_macro*_clk"""


class Macro(NamedTuple):
    instance: str
    kind: str  # ram or rom
    words: int
    bits: int
    ports: int


def _own_macros(delivery: Delivery) -> Iterator[Macro]:
    for each in delivery.block.moved:
        memory = each.memory
        for bank in range(0 if each.in_flops else memory.banks):
            instance = f"{each.symbol}_banks.banks[{bank}].macro.ram"
            yield Macro(instance, "ram", memory.rows, memory.width + each.flagged, memory.ports)
    for private in private_banks(delivery):
        if private.kind != "flops":
            yield Macro(private.name, private.kind, private.words, private.width, private.ports)


def macros(delivery: Delivery) -> list[Macro]:
    own = list(_own_macros(delivery))
    return [each._replace(instance=unit + each.instance) for unit in units(delivery.block) for each in own]


def _reading(delivery: Delivery, files: str, top: str = "accelerator") -> list[str]:
    """Yosys's commands that load the block with its macros as black boxes."""
    name = delivery.name
    return [
        f"read_slang --keep-hierarchy -D SYNTHESIS --top {name}_{top} {files}",
        *(f"blackbox {name}_{kind}$*" for kind in sorted({macro.kind for macro in macros(delivery)})),
    ]


def implementation_files(delivery: Delivery, rtl: Mapping[str, str]) -> dict[str, str]:
    """By their path in the export."""
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([Macro._fields, *macros(delivery)])
    clock_ns = delivery.design.shape.clock_ns
    values = {
        "clock_ns": f"{clock_ns:g}",
        "port_ns": f"{clock_ns * PORT_SHARE:g}",
        "inputs": [f"{port.name}*" for port in ports(delivery)[2:] if port.direction == "input"],
        "reading": _reading(delivery, " ".join(rtl)),
        "mapping": ";".join(ABC_SCRIPT.splitlines()).replace(" ", ","),
    }
    return {
        f"synthesis/{delivery.name}.sdc": render(delivery, "synthesis/constraints.sdc", **values),
        "synthesis/synthesise.sh": render(delivery, "synthesis/synthesise.sh", **values),
        "synthesis/macros.csv": table.getvalue(),
    }


def model_cost(delivery: Delivery, gates: Gates) -> Cost:
    """Of the whole block less its macros, with the energy of a cycle in which all of it works."""
    regions, rest = delivery.design.costs(delivery.block.zeroises)
    registers, mover, banks = delivery.price
    around = added([registers, mover, *banks.values()])
    clock = gates.cost("clock", 1, around.register_bits)
    one = total([*(Cost(*each) for each in (*regions, rest)), around.cost, clock])
    return one.times(delivery.block.protection.copies)


def synthesised(delivery: Delivery, rtl: Mapping[str, str], library: Library, top: str) -> Synthesis:
    """Everything under that top level but the macros, whose pins become ports."""
    design, module = delivery.design, f"{delivery.name}_{top}"
    reading = [*_reading(delivery, "design.sv", top), CUT_MACROS.format(macros=f"t:{delivery.name}_r?m$*")]
    source, access_ns = "".join(rtl.values()), design.compiler.sram_access_ns
    return synthesise(source, library, {module: design.shape.clock_ns}, access_ns, "\n".join(reading))[module]


def measure_block(
    delivery: Delivery, rtl: Mapping[str, str], gates: Gates, library: Library
) -> dict[str, Any]:
    """Area, timing and power of its logic."""
    design, found = delivery.design, synthesised(delivery, rtl, library, "accelerator")
    clock_ns, busy = design.shape.clock_ns, model_cost(delivery, gates)
    measured = {
        "liberty": library.name,
        "rtl_area_um2": round(found.area_um2, 1),
        "activity": ACTIVITY,
        "rtl_busy_power_mw": round(found.energy_pj / clock_ns + found.leakage_mw, 4),
        "model_busy_power_mw": round(busy.energy_pj / clock_ns + busy.leakage_mw, 4),
    }
    if found.slack_ns is None:
        tell("OpenSTA's `sta` is not on the PATH, so timing was not measured.")
        return measured
    mover_paths = [longest_path_ns(each, gates) for each in delivery.block.moved]
    return measured | {
        "meets_clock": found.slack_ns >= 0,
        "rtl_critical_path_ns": round(clock_ns - found.slack_ns, 3),
        "model_critical_path_ns": round(max([design.critical_path_ns, *mover_paths]), 3),
    }
