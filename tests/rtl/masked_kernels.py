"""What the tests of masking share: their kernels, and a check of a finished netlist."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from pqdse._engine import Kind
from pqdse.accelerator.static.model import StaticModel
from pqdse.design.point import make_point
from pqdse.program.resolve import resolve_kernel
from pqdse.program.traces import load_trace
from pqdse.soc.preset import load_soc
from pqdse.technology import load_technology

SOURCE = Path(__file__).with_name("masked.c")


@cache
def model_of(top, source=SOURCE, secrets="key", technology="nangate45"):
    kernel = resolve_kernel([source], top, (), (), secrets=secrets)
    return StaticModel(
        kernel, load_technology(technology), load_soc("paper"), load_trace(kernel, inline=True)
    )


def point(masking, **settings):
    usual = {"schedule": "static", "memory": "scratchpad", "pipelining": True}
    return make_point({**usual, "masking": masking, **settings})


def random_point(rng, masking):
    shapes = {"pipelining": [True, False], "unroll": [1, 1, 2, 3], "clock_ns": [2, 3, 10], "banks": [1, 2, 3]}
    return point(masking, **{name: rng.choice(values) for name, values in shapes.items()})


def random_kernel(rng):
    """Every operator, on secrets, public values and constants, in loops that carry some of them."""

    def expression(depth):
        if not depth:
            return rng.choice(["a", "b", "c", "k", "p", "i", str(rng.getrandbits(rng.choice([2, 9])))])
        x, y, z = (expression(rng.randrange(depth)) for _ in range(3))
        kind = rng.choice(["uint8_t", "int8_t", "uint16_t", "int16_t"])
        forms = [
            *(f"{x} {each} {y}" for each in ("+", "-", "^", "^", "&", "&", "|", "<", "==", ">=")),
            f"{x} - {y} - {z}",
            f"({x} & 31) * ({y} >> 3 & 7)",
            f"{x} >> ({y} & 7)",
            f"({x} & 63) % 7",
            f"{x} ^ (~{y} & {z})",
            f"({x} & 1 ? a : b)",
        ]
        return f"({kind})({rng.choice(forms)})"

    steps = "".join(f"const uint16_t {name}2 = {expression(rng.choice([1, 1, 3]))};\n" for name in "abc")
    detours = [
        "",
        f"if (p & 4) out[5 - i] ^= {expression(1)};",
        f"for (int j = 0; j < (p & 3); j++) b ^= a & (b >> 1 ^ {expression(1)});",
        f"kept[p & 3] = {expression(1)}; a ^= kept[p >> 2 & 3];",
        "stir(kept, a); b ^= kept[1];",
    ]
    return f"""#include <stdint.h>
    static void stir(uint16_t words[4], uint16_t with) {{
      for (int round = 0; round < 20; round++) {{
        const uint16_t first = words[0] ^ (words[1] & with);
        words[0] = words[1] + round, words[1] = words[2], words[2] = words[3], words[3] = first;
      }}
    }}
    uint16_t f(uint16_t out[6], const uint16_t key[3], const uint16_t in[3], uint16_t more) {{
      uint16_t a = key[0], b = more, c = in[0], kept[4] = {{1, 2, 3, 4}};
      for (int i = 0; i < 3; i++) {{
        const uint16_t k = key[i], p = in[i];
        {rng.choice(detours)}
        {steps} a = a2, b = b2, c = c2;
        out[i] = {expression(2)};
        {rng.choice(detours)}
      }}
      {rng.choice(["", detours[-1]])}
      out[3] = a, out[4] ^= b, out[5] ^= c;
      return a & key[1];
    }}
    uint16_t out[6], key[3] = {{40000, 77, 901}}, in[3] = {{7, 65003, 15}};
    int main(void) {{ return f(out, key, in, 0x1234) & 0; }}
    """


def shares_at_registers(design):
    """For each register bit and output bit, the shares that a probe with glitches could see there.

    A register that takes in a fresh bit holds no share. This knows only the finished netlist.
    """
    core, scheme, memories = design.core, design.analysis.masked, design.shape.memories
    users, registers, generated = defaultdict(list), set(), []
    for cell in core.cells:
        bits, operands = cell.bits, () if cell.kind is Kind.INPUT else cell.operands
        whole = cell.kind in (Kind.SUM, Kind.MUL, Kind.EQUAL, Kind.LESS)
        steers = {Kind.MUX: [0], Kind.PICK: [0], Kind.REGISTER: [0, 2]}.get(cell.kind, [])
        for number, operand in enumerate(operands):
            for lane, bit in enumerate(operand):
                users[bit] += bits if whole or number in steers else [bits[lane]]
        registers.update(bits * (cell.kind is Kind.REGISTER))
        generated += bits * (cell.origin.name == "generated")

    def reached(sources, ends):
        found, waiting = set(sources), list(sources)
        while waiting:
            new = set(users[waiting.pop()]) - found
            found |= new
            waiting += new - ends
        return found

    blinded = reached(generated, registers) & registers
    ports = {f"argument{at}": share for each in scheme.arguments for share, at in enumerate(each)}
    ports |= {f"{memories[at].symbol}_bank": share for each in scheme.arrays for share, at in enumerate(each)}
    sources = defaultdict(list)
    for name, cell in core.module.inputs.items():
        sources[ports.get(re.sub(r"\d+_rdata", "", name))] += cell.bits
    sources.pop(None)
    seen = {share: reached(bits, blinded) for share, bits in sources.items()}
    probes = registers.union(*core.module.outputs.values())
    return [{share for share, bits in seen.items() if probe in bits} for probe in probes]
