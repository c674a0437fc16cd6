"""Masked cores under PROLEAD 1.0.1, which probes a netlist with glitches and transitions.

Yosys maps each core's exported RTL to plain gates. The generator is cut off, and PROLEAD supplies its bits.
"""

import json
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from harness import Figures, run, table, timed

import pqdse
from pqdse.logic import tools

SOURCE = Path(__file__).with_name("gadgets.c")
# By Yosys's name: the inputs, and the output as PROLEAD's library writes it.
GATES = {
    "NOT": ("A", "not A"),
    "AND": ("AB", "A and B"),
    "OR": ("AB", "A or B"),
    "XOR": ("AB", "A xor B"),
    "MUX": ("ABS", "(S and B) or (A and (not S))"),
    "DFF_P": ("CD", "((not C) and Y) or (C and D)"),
}
MAPPING = "proc; expose -input w:generated_*; opt_clean; techmap; opt_dff; dffunmap; opt_expr; opt_clean"
VERDICT = re.compile(r"(?P<asked>\d+) \|[^|]*\| *(?P<figure>[\d.]+|inf) \| *(?P<word>OKAY|LEAKAGE)")
FEW_SIMULATIONS = 6400


class Case(NamedTuple):
    top: str
    title: str
    key_bits: int
    order: int
    simulations: int  # a multiple of 64


CASES = (
    Case("gate", "One AND", 2, 1, 64_000),
    Case("ring", "Rounds whose gadgets feed each other", 4, 1, 2_048_000),
    Case("chi", "Rounds whose gadgets feed themselves", 3, 1, 1_536_000),
    Case("arx", "Rounds with an adder, whose levels share random wires", 8, 1, 384_000),
    Case("gate", "One AND", 2, 2, 384_000),
)


class Netlist(NamedTuple):
    text: str  # every net is a wire of its own
    inputs: dict[str, list[str]]  # the nets of each
    ends: list[str]  # the registers' inputs. With glitches, a probe there sees all that one on the way could


def library() -> str:
    cells = [
        f"{'Reg' if name == 'DFF_P' else 'Gate'}\n1 {name}\n{len(pins)} {' '.join(pins)}\n1 Y\n{formula}"
        for name, (pins, formula) in GATES.items()
    ]
    return "\n\n".join(["Library\nplain", *cells]) + "\n"


def _net(bit: int | str) -> str:
    return f"n{bit}" if isinstance(bit, int) else f"1'b{int(bit == '1')}"


def netlist_of(module: dict[str, Any]) -> Netlist:
    ports = {name: list(map(_net, port["bits"])) for name, port in module["ports"].items()}
    inputs = {name: ports[name] for name, port in module["ports"].items() if port["direction"] == "input"}
    given, driven, cells, ends = [net for nets in inputs.values() for net in nets], [], [], set()
    for number, cell in enumerate(module["cells"].values()):
        pins = {pin.replace("Q", "Y"): _net(bit) for pin, (bit,) in cell["connections"].items()}
        driven.append(pins["Y"])
        ends.add(pins.get("D", ""))
        wiring = ", ".join(f".{pin}({net})" for pin, net in pins.items())
        cells.append(f"{cell['type'].strip('$_')} g{number} ({wiring});")
    lines = [f"module core ({', '.join(given + driven)});", *(f"input {net};" for net in given)]
    text = "\n".join([*lines, *(f"output {net};" for net in driven), *cells, "endmodule\n"])
    return Netlist(text, inputs, [net for net in driven if net in ends])


def _counted(items: list[str]) -> str:
    return "\n".join([str(len(items)), *items])


def settings(case: Case, netlist: Netlist, cycles: int, *, is_random: bool) -> str:
    """A cycle of reset, one of start, and the call. The key is 0 in one group and random in the other."""
    inputs, bits = netlist.inputs, case.key_bits
    fresh = [net for name, nets in inputs.items() if name.startswith("generated") for net in nets] * is_random
    values = {net: "1'b0" for nets in inputs.values() for net in nets if net not in fresh + inputs["clk"]}
    for share in range(case.order + 1):
        values |= {net: f"group_in{share}[{at}]" for at, net in enumerate(inputs[f"argument{share}"][:bits])}
    steps = [*(values | {inputs[name][0]: "1'b1"} for name in ("reset", "start")), values]
    simulations = case.simulations if is_random else FEW_SIMULATIONS
    entries = {
        "max_no_of_threads": 1,
        "no_of_groups": _counted([f"{bits}'b{digit * bits}" for digit in "$0"]),
        "clock_signal_name": inputs["clk"][0],
        "max_clock_cycle": cycles + 1,
        "no_of_always_random_inputs": _counted(fresh),
        "no_of_initial_inputs": len(values),
        "no_of_initial_clock_cycles": _counted(["\n".join(map(" ".join, step.items())) for step in steps]),
        "end_condition": f"ClockCycles {cycles}",
        "end_wait_cycles": 0,
        "order_of_test": case.order,
        "multivariate_test": "yes" if case.order > 1 else "no",
        "transitional_leakage": "yes",
        "compact_distributions": "no",
        "minimize_probe_sets": "yes",
        "no_of_test_clock_cycles": _counted([f"2-{cycles}"]),
        **{
            f"no_of_{name}": simulations for name in ("simulations", "step_simulations", "step_write_results")
        },
        "no_of_entries_in_report": 5,
        "probes_exclude": "all",
        "probes_include": _counted([f"{{{net}}}" for net in netlist.ends]),  # braces: with all that it sees
    }
    return "".join(f"{name}\n{value}\n\n" for name, value in entries.items())


def probe(prolead: Path, case: Case, folder: Path) -> list[re.Match[str]]:
    """Its last verdict with the fresh bits, and with zeros in their place."""
    point = {"schedule": "static", "masking": case.order, "pipelining": True, "zeroisation": "never"}
    spec, top = pqdse.export_point([SOURCE], folder, point, top=case.top, secrets="key"), f"{case.top}_core"
    script = f"read_slang --top {top} rtl/{top}.sv; {MAPPING}; write_json gates.json"
    tools.output_of(tools.yosys(), ["-q", "-p", script], folder)
    netlist = netlist_of(json.loads((folder / "gates.json").read_text())["modules"][top])
    (folder / "design.v").write_text(netlist.text)
    (folder / "library.lib").write_text(library())
    files = ("-lf", "library.lib", "-ln", "plain", "-df", "design.v", "-mn", "core", "-cf", "config.set")
    verdicts = []
    for is_random in (True, False):
        text = settings(case, netlist, spec["targets"]["cycles"] + 3, is_random=is_random)
        (folder / "config.set").write_text(text)
        verdicts.append(list(VERDICT.finditer(timed(prolead, *files, cwd=folder).output))[-1])
    return verdicts


def figures(args: Namespace) -> Figures:
    rows = []
    for case in CASES:
        with TemporaryDirectory() as name:
            found, without = probe(args.prolead.resolve(), case, Path(name))
        shown = [f"{each['word']}, {float(each['figure']):.1f}" for each in (found, without)]
        rows.append((case.title, case.order, f"{case.simulations:,}", f"{int(found['asked']):,}", *shown))
    header = ("Core", "Order", "Simulations", "PROLEAD asks for", "Verdict, -log10(p)", "Without fresh bits")
    yield "prolead", table(header, rows)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--prolead", type=Path, required=True, help="its executable")
    run(figures, parser)
