"""One synthesis flow, for characterising a library and for verifying a design."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pqdse.base.errors import InputError, PqdseError
from pqdse.logic import tools
from pqdse.logic.gates import ACTIVITY
from pqdse.logic.liberty import Library
from pqdse.logic.liberty_cell import Cell
from pqdse.logic.liberty_merge import gates_in_one_file
from pqdse.logic.power import HIGH, LOW, Instance, MappedLogic, Net

CLOCK_PORT = "clk"
BUFFER_FAN_OUT = 10  # what ABC's `buffer` allows

# Map for area and buffer the large fan-outs. ABC's default script also restructures the logic, which
# turns adders into ripple chains wherever another path is longer, so an operator would have no one delay.
ABC_SCRIPT = "strash\n&get -n\n&nf -R 10000\n&put\nbuffer -p\ntopo\n"

# Yosys would leave its converted copy of the library in the system's temporary folder.
YOSYS_SCRIPT = """\
libcache -scl -dir converted
read_liberty -lib -ignore_miss_func {files}
{reading}
synth {top} -noabc -nofsm -noshare
dfflibmap {flip_flops}
abc -liberty gates.lib -constr drive.txt -script map.abc
setattr -mod -unset keep_hierarchy
setattr -unset keep_hierarchy
flatten
opt_clean -purge
splitnets
write_json gates.json
write_verilog -noattr -noexpr -simple-lhs gates.v
"""

STA_SCRIPT = """\
read_verilog gates.v
link_design {module}
create_clock -name clk -period {clock_ns} [get_ports {clock}]
set_input_delay -clock clk 0 [delete_from_list [all_inputs] [get_ports {clock}]]
set_input_delay -clock clk {input_ns} [get_ports -quiet *_rdata*]
set_output_delay -clock clk 0 [all_outputs]
report_worst_slack -digits 4
"""


class Synthesis(NamedTuple):
    area_um2: float
    energy_pj: float  # of a cycle with every net at ACTIVITY, the clock's share included
    clock_pj: float  # of a cycle in which only the clock toggles
    leakage_mw: float
    slack_ns: float | None  # None without OpenSTA


def synthesise(
    source: str,
    library: Library,
    clocks_ns: Mapping[str, float],
    input_ns: float = 0,
    reading: str = "read_verilog -sv design.sv",
) -> dict[str, Synthesis]:
    """`clocks_ns` names one hierarchy, or many flat modules. Read data arrive `input_ns` late.

    `reading` has Yosys's commands that load the source.
    """
    with TemporaryDirectory(prefix="pqdse-synthesis-") as name:
        # Fixed names keep the user's paths out of the tools' scripts.
        folder, files = Path(name), [f"cells{index}.lib" for index in range(len(library.files))]
        for copy, file in zip(files, library.files, strict=True):
            (folder / copy).write_text(file.source, encoding="ascii", errors="replace")
        modules = _map(source, reading, list(clocks_ns), library, files, folder)
        measured = {module: _measure(modules[module], library) for module in clocks_ns}
        if sta := tools.opensta():
            for module, slack_ns in zip(
                clocks_ns, _slacks(sta, files, folder, clocks_ns, input_ns), strict=True
            ):
                measured[module] = measured[module]._replace(slack_ns=slack_ns)
        return measured


def _lacks(library: Library, cell: str) -> InputError:
    return InputError(f"{library.name} has no {cell} that may be used. Give all of the library's files.")


def _smallest_inverter(library: Library) -> Cell:
    if not (inverters := library.repeaters(inverting=True)):
        raise _lacks(library, "inverter")
    return min(inverters, key=lambda cell: (cell.area_um2, *cell.inputs.values()))


def _delay_cells(library: Library, load_pf: float) -> set[str]:
    """Buffers with twice the delay of one that is no larger. ABC does not choose a buffer by its delay."""
    buffers = {
        cell: max(
            (arc.at(0, load_pf) for output in cell.outputs.values() for arc in output.delays), default=0
        )
        for cell in library.repeaters(inverting=False)
    }
    if not buffers:
        raise _lacks(library, "buffer")
    return {
        cell.name
        for cell, delay in buffers.items()
        if any(
            other.area_um2 <= cell.area_um2 and 2 * other_delay < delay
            for other, other_delay in buffers.items()
        )
    }


def _map(
    source: str, reading: str, modules: list[str], library: Library, files: list[str], folder: Path
) -> Any:
    """Yosys's netlist of each module."""
    if not library.has_flip_flop():
        raise _lacks(library, "flip-flop")
    inverter = _smallest_inverter(library)
    avoided = library.avoided | _delay_cells(library, BUFFER_FAN_OUT * sum(inverter.inputs.values()))
    (folder / "gates.lib").write_text(gates_in_one_file(library, avoided), "ascii", "replace")
    flip_flops = [*(f"-liberty {file}" for file in files), *(f"-dont_use {name}" for name in sorted(avoided))]
    # ABC buffers the outputs of registers only if it is told what drives them.
    (folder / "drive.txt").write_text(f"set_driving_cell {inverter.name}\nset_load 1\n")
    (folder / "design.sv").write_text(source)
    (folder / "map.abc").write_text(ABC_SCRIPT)
    top = f"-flatten -top {modules[0]}" if len(modules) == 1 else ""
    (folder / "flow.ys").write_text(
        YOSYS_SCRIPT.format(reading=reading, top=top, files=" ".join(files), flip_flops=" ".join(flip_flops))
    )
    tools.output_of(tools.yosys(), ["-q", "-s", "flow.ys"], folder)
    return json.loads((folder / "gates.json").read_text())["modules"]


def _instance(mapped: Mapping[str, Any], library: Library) -> Instance:
    if mapped["type"] not in library:
        raise _lacks(library, f"cell for {mapped['type']}")
    cell = library.cell(mapped["type"])
    # Yosys writes a net as a number, and a constant as 0, 1, x or z.
    nets: dict[str, Net] = dict.fromkeys(cell.inputs, LOW)
    for pin, bits in mapped["connections"].items():
        for bit in bits:
            nets[pin] = bit if isinstance(bit, int) or bit == HIGH else LOW
    return Instance(cell, nets)


def _measure(module: Mapping[str, Any], library: Library) -> Synthesis:
    wires, clock = library.wire_load(), module["ports"][CLOCK_PORT]["bits"][0]
    instances = [_instance(mapped, library) for mapped in module["cells"].values()]
    logic = MappedLogic(instances, lambda _, fan_out: wires.pf(fan_out))
    return Synthesis(
        sum(instance.cell.area_um2 for instance in instances),
        logic.energy_pj(lambda net: 2 if net == clock else ACTIVITY),
        logic.energy_pj(lambda net: 2 if net == clock else 0),
        sum(instance.leakage_mw() for instance in instances),
        None,
    )


def _slacks(
    sta: Path, files: list[str], folder: Path, clocks_ns: Mapping[str, float], input_ns: float
) -> list[float]:
    """OpenSTA is asked for no power: Debian's 2.0.17 charges both a rise and a fall for each toggle."""
    script = "".join(f"read_liberty {file}\n" for file in files) + "set_cmd_units -time ns\n"
    for module, clock_ns in clocks_ns.items():
        script += STA_SCRIPT.format(module=module, clock=CLOCK_PORT, clock_ns=clock_ns, input_ns=input_ns)
    (folder / "time.tcl").write_text(script)
    report = tools.output_of(sta, ["-no_init", "-no_splash", "-exit", "time.tcl"], folder)
    slacks = re.findall(r"worst slack (?:max )?(-?[\d.]+)", report)
    if len(slacks) != len(clocks_ns):
        raise PqdseError("\n".join(["OpenSTA gave no timing:", *report.splitlines()[-12:]]))
    return list(map(float, slacks))
