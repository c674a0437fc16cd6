"""Flips and compares the bits that an exported block stores, in Verilator, while its own driver makes calls.

The bits are those of every variable that the RTL assigns on a clock edge, found from Verilator's syntax tree.
"""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pqdse.export import verilator
from pqdse.export.cosim.simulator import NATIVE, system_sources
from pqdse.logic import tools
from pqdse.program.compiler import llvm

BENCH = Path(__file__).with_suffix(".cpp")
_READING = ["--structs-packed", "-DSYNTHESIS", "-DPQDSE_DPI", "-Wno-fatal", "-Wno-lint", "--no-timing"]


class Campaign(NamedTuple):
    bits: int  # that the block stores
    outcomes: Counter
    places: dict  # of the faults, by their outcome


def _nodes(node):
    yield node
    for children in node.values():
        for child in children if isinstance(children, list) else ():
            if isinstance(child, dict):
                yield from _nodes(child)


def _assigned(target):
    if target["type"] == "VARREF":
        return [target["name"]]
    parts = target["fromp"] if "fromp" in target else target["lhsp"] + target["rhsp"]
    return [name for part in parts for name in _assigned(part)]


def public_lines(handoff, sources, build):
    """Of a configuration file for Verilator."""
    tree = build / "tree.json"
    options = ["--json-only", "--json-only-output", tree, "--Mdir", build, *_READING, *sources]
    tools.output_of(tools.verilator(), list(map(str, options)), handoff)
    return [
        f'public_flat_rw -module "{module["origName"]}" -var "{name}"'
        for module in json.loads(tree.read_text())["modulesp"]
        for node in _nodes(module)
        if node["type"] == "ASSIGNDLY"
        for name in _assigned(node["lhsp"][0])
    ]


def _first_call(handoff, spec, window):
    (memory,) = (each for each in spec["memories"] if each["name"] == window["array"])
    words = (handoff / f"vectors/{memory['symbol']}.input.hex").read_text().split()[: memory["words"]]
    return b"".join(int(word, 16).to_bytes(memory["word_bits"] // 8, "little") for word in words)


def _caller(handoff, spec):
    """Each pointer has a buffer. Secrets are drawn at random, and the rest is as in main's first call."""
    secrets, scalars = spec["provenance"]["secrets"] or (), handoff / "vectors/arguments.hex"
    windows, buffers, arguments = {each["parameter"]: each for each in spec["windows"]}, [], []
    for position, parameter in enumerate(spec["function"]["parameters"]):
        secret = parameter["name"] in secrets
        if window := windows.get(position):
            contents = ",".join(map(str, _first_call(handoff, spec, window)))
            arguments.append(f"(void *)(pointers[{len(buffers)}] + {window['before']})")
            buffers.append(f"{{{window['bytes']}, {secret:d}, (const uint8_t[]){{{contents}}}}}")
        else:
            arguments.append("secret" if secret else f"0x{scalars.read_text().split()[position]}")
    name, call = Path(spec["files"]["driver"][0]).stem, f"pqdse_hardware({', '.join(arguments)})"
    value = call if spec["function"]["result_bits"] else f"{call}, 0"
    zeroise = name.removesuffix("accelerator") + "zeroise();"
    return f"""#include "port.h"
#include "{name}.c"
const struct {{ size_t bytes; int secret; const uint8_t *contents; }} buffers[] = {{
    {", ".join([*buffers, "{0}"])}}};
uint64_t call(uint8_t **pointers, uint64_t secret) {{ return {value}; }}
void zeroise(void) {{ {zeroise if spec["protection"]["zeroisation_cycles"] else ""} }}
"""


def differing(*printed):
    """By variable, how many bits differ between two lists of lines from `print` in stored_bits.hpp."""
    one, other = (
        dict(line.split() for line in lines if re.fullmatch(r"\S+ [0-9a-f]+", line)) for lines in printed
    )
    counts = {name: (int(one[name], 16) ^ int(other[name], 16)).bit_count() for name in one}
    return {name: bits for name, bits in counts.items() if bits}


class Bench:
    def __init__(self, handoff, spec, build, level="-O1"):
        build.mkdir(exist_ok=True)
        rtl, sources = spec["files"]["rtl"], system_sources(spec)
        public = public_lines(handoff, rtl, build)
        has_alarm = spec["protection"]["fault_detection"] != "none"
        public += [f'public_flat_rd -module "{Path(sources[-1]).stem}" -var "alarm"'] * has_alarm
        (build / "public.vlt").write_text("\n".join(["`verilator_config", *sorted(set(public)), ""]))
        (build / "call.c").write_text(_caller(handoff, spec))
        compiling = ["-c", "-w", "-O1", "-DPQDSE_WORKSPACE=static", f"-I{NATIVE}", f"-I{handoff}", "call.c"]
        tools.output_of(llvm() / "bin" / "clang", compiling, build)
        verilator.verilate(["--prefix", "Vsystem", *_READING, build / "public.vlt", *sources], handoff, build)
        flags = [f"-DPQDSE_ADDRESS_BITS={spec['interface']['address_bits']}", f"-I{NATIVE}", "-o", "bench"]
        # The block's registers keep addresses, so these must be the same in every process.
        flags += ["-no-pie", "call.o", "-Wl,--no-as-needed", verilator.runtime()]
        verilator.compile_verilated(build, "verilated_dpi.h", level, flags, [BENCH])
        self._program = build / "bench"

    def _run(self, *arguments):
        return subprocess.check_output([self._program, *map(str, arguments)], text=True).splitlines()

    def faults(self, count, seed=1, evenly="bits"):
        """Drawn evenly over "variables", they strike the few bits of control far more often."""
        bits, *lines = self._run(evenly, seed, count)
        places = {}
        for outcome, place in re.findall(
            r"(?m)^(\w+) (TOP.*)$", "\n".join(lines)
        ):  # not Verilator's messages
            places.setdefault(outcome, []).append(place)
        return Campaign(int(bits), Counter({outcome: len(each) for outcome, each in places.items()}), places)

    def left_over(self, ending, seed=1):
        """What differs between two runs with other secrets that end in this way."""
        return differing(*(self._run(ending, seed, secret) for secret in (1, 2)))
