"""Seeded random C kernels and design points. Each `main` shows little of what its kernel can do."""

import random
import runpy
import traceback
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

import pqdse
from pqdse.export.cosim.random_calls import Trial, random_calls
from pqdse.export.verify import lint
from pqdse.program.resolve import resolve_kernel

TYPES = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "int32_t", "uint64_t", "int64_t"]
MARGIN = 2  # an index may be this far from a loop's counter
random_shuffle = runpy.run_path(str(Path(__file__).with_name("random_bytes.py")))["random_shuffle"]
Callees = runpy.run_path(str(Path(__file__).with_name("random_callees.py")))["Callees"]


class Kernel:
    """Has arrays a, b and perhaps c, a length n, a mode that main leaves at 0, and a value k."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.size = rng.choice([8, 8, 16, 16, 32, 64])
        usual = rng.choice(TYPES)
        self.types = {
            name: usual if rng.random() < 0.6 else rng.choice(TYPES) for name in "abc"[: rng.randint(2, 3)]
        }
        self.written = [name for name in self.types if name == "a" or rng.random() < 0.3]
        self.backwards = {name for name in self.types if rng.random() < 0.15}
        self.extras = [name for name in ("local", "kept", "shared") if rng.random() < 0.3]
        self.labels = 0
        self.shuffle = random_shuffle(seed, self.size) if seed % 4 == 3 else ""
        self.callees = Callees(self, seed, MARGIN) if seed % 4 == 1 else None

    def near(self, array, counter):
        shift = self.rng.choice([0, 0, 0, 1, MARGIN, *[-1, -MARGIN] * (array in self.backwards)])
        return f"{array}[{counter} + {shift}]"

    def element(self, arrays, counters, index):
        array = self.rng.choice(arrays)
        if array not in self.types:
            return f"{array}[{index} & 7]"
        if counters and self.rng.random() < 0.75:
            return self.near(array, self.rng.choice(counters))
        return f"{array}[{index} & {self.size - 1}]"

    def expression(self, counters, depth):
        """Of type uint64_t, and free of undefined behaviour."""
        rng = self.rng
        if depth == 0:
            name = rng.choice(
                ["x", "y", "k", "state", *counters, f"{rng.getrandbits(rng.choice([3, 14, 32]))}ull"]
            )
            loaded = self.element(list(self.types), counters, f"(uint64_t){name}")
            return f"(uint64_t){loaded if rng.random() < 0.5 else name}"
        a, b = self.expression(counters, depth - 1), self.expression(counters, rng.randrange(depth))
        kind, small, number = rng.choice(TYPES), rng.choice(TYPES[:4]), rng.choice([3, 5, 12, 17, 3329])
        return rng.choice(
            [
                *(f"({a} {operator} {b})" for operator in "++--^^&|"),
                f"({a} * {number})",
                f"(uint64_t)((int64_t)({small}){a} * ({rng.choice(TYPES[:4])}){b})",
                f"(uint64_t)({kind}){a}",
                f"(uint64_t)(({rng.choice(TYPES[:6])}){a} {rng.choice('/%')} {number})",
                f"(uint64_t)((int8_t){a} {rng.choice('/%')} (int8_t)({b} | 1))",
                f"(uint64_t)(({kind}){a} >> ({b} & 7))",
                f"({a} << {rng.choice([f'({b} & 15)', number % 32])})",
                f"(({kind}){a} {rng.choice(['<', '>=', '==', '<='])} ({kind}){b} ? {a} : (uint64_t)y)",
                f"(uint64_t)mix({a})",
                *[f"(uint64_t){self.element([*self.types, *self.extras, 'table'], [], a)}"] * 2,
            ]
        )

    def assignment(self, counters):
        rng = self.rng
        stored = self.element(
            [*self.written, *self.written, *self.extras], counters, self.expression(counters, 0)
        )
        target = rng.choice(["x", "y", *[stored] * 5, *["state"] * ("kept" in self.extras)])
        return (
            f"{target} {rng.choice(['=', '=', '^=', '+='])} {self.expression(counters, rng.randint(0, 2))};"
        )

    def loop(self, counters, depth):
        rng, counter = self.rng, "ij"[len(counters)]
        limit = rng.choice([3, 4, self.size, self.size, self.size - 1, "(int)n", "(int)n", "(int)(k & 7)"])
        heading = rng.choice(
            [
                *[f"int {counter} = 0; {counter} < {limit}; {counter}++"] * 4,
                f"int {counter} = {limit} - 1; {counter} >= 0; {counter}--",
                f"int {counter} = 1; {counter} < {limit}; {counter} += {rng.choice([2, 3])}",
            ]
        )
        return f"for ({heading}) {{\n{self.statements([*counters, counter], depth - 1)}\n}}"

    def branch(self, counters, depth):
        rng = self.rng
        yes, no = self.statements(counters, depth - 1), self.assignment(counters)
        if rng.random() < 0.45:
            rare = rng.choice([self.assignment(counters)] * 4 + ["x ^= rand();"])
            third = rng.choice([2, 7, 1000])
            return f"if (mode == 1) {{\n{yes}\n}} else if (mode == {third}) {{\n{rare}\n}} else {{\n{no}\n}}"
        leave = rng.choice(["", "break;", "continue;", "return y;"]) if counters else ""
        test = rng.choice(["{} & 2", "(uint8_t){} > 200", "({} & 15) == 3"]).format(
            self.expression(counters, 1)
        )
        return f"if ({test}) {{\n{yes}\n{leave}\n}} else {{\n{no}\n}}"

    def idiom(self):
        """Whole loops as people write them."""
        rng, size = self.rng, self.size
        to, source = rng.choice(self.written), rng.choice(list(self.types))
        value = self.expression(["i"], 1)
        self.labels += 1
        scattered = rng.choice(["i * (k | 1)", "i + (mode & (uint8_t)k) * i"])
        return rng.choice(
            [
                f"for (int i = 0; i < {size}; i++) {to}[i] = {value};",
                f"for (int i = 0; i < {size}; i++) {to}[i] = {source}[i] + k;",
                f"for (int i = 0, count = 0; i < {size} && count < {size // 2}; i++)\n"
                f"  if ((uint8_t){source}[i] < 200) {to}[count++] = {value};",
                f"for (const {self.types[source]}* p = {source}; p != {source} + n; p++) x += (uint64_t)*p;",
                f"for (int i = 0; i < {size} && {source}[i] & 7; i++) y ^= {value};",
                f"for (int len = {size // 2}; len; len >>= 1) for (int s = 0; s < {size}; s += 2 * len)\n"
                f"  for (int i = s; i < s + len; i++) {{ uint64_t t = {to}[i + len] * (k + s); "
                f"{to}[i + len] = {to}[i] - t; {to}[i] += t; }}",
                f"for (int j = 0; j < {size // 4}; j++) {{ y += table[j & 7];\n"
                f"  for (int i = 0; i < {rng.choice(['3', '(int)((k >> j) & 3)'])}; i++)\n"
                f"    {to}[4 * j + i] ^= y++; }}",
                f"memset({to}, k, n * sizeof *{to});",
                f"memmove({to} + 1, {to}, n * sizeof *{to});",
                f"scatter{self.labels}_independent:\n"
                f"for (int i = 0; i < 8; i++) {to}[({scattered}) & 7] += (uint64_t)i + k;",
            ]
        )

    def rounds(self):
        """A cipher's rounds, written out: a few in each iteration of a loop, or all of them."""
        rng = self.rng
        words = [f"s{number}" for number in range(rng.randint(2, 5))]
        steps = [
            (*rng.sample(range(len(words)), 2), rng.choice("+-^"), rng.randint(1, 63), rng.random())
            for _ in range(rng.randint(8, 12))
        ]
        turn, copies = rng.randrange(len(words)), rng.choice([2, 2, 3, 4, 7, 12])
        odd = rng.choice([None, None, 0, 1, copies - 1])  # a round that is not like the others
        extra = rng.choice(
            ["{constant}u", "k", "(uint64_t)table[({r} + {copy}) & 7]", "(uint64_t)a[{copy} & 7]"]
        )
        limit = rng.choice(["3", "4", "(int)(k & 3)", None])
        lines = []
        for copy in range(copies):
            value = extra.format(constant=rng.getrandbits(30), r="r" if limit else 0, copy=copy)
            lines.append(f"{words[0]} += {value};")
            for to, source, operator, places, mixes in steps:
                rotated = f"({words[source]} << {places} | {words[source]} >> {64 - places})"
                lines.append(f"{words[to]} {operator}= {rotated}{f' + {words[to - 1]}' * (mixes < 0.5)};")
            lines += [rng.choice([f"y += {words[1]};", f"{words[1]} ^= 5;", f"a[1] = {words[0]};"])] * (
                copy == odd
            )
            words = words[turn:] + words[:turn]
        body = "\n".join(lines)
        starts = ", ".join(f"{word} = {self.expression([], 0)}" for word in words)
        body = f"for (int r = 0; r < {limit}; r++) {{\n{body}\n}}" if limit else body
        return f"{{\nuint64_t {starts};\n{body}\nx ^= {' ^ '.join(words)};\na[0] = {words[-1]} >> 7;\n}}"

    def statements(self, counters, depth):
        lines = []
        for _ in range(self.rng.randint(1, 2)):
            choice = self.rng.random()
            if not counters and choice < 0.25:
                lines.append(self.idiom())
            elif depth and choice < (0.8, 0.15, 0)[len(counters)]:
                lines.append(self.loop(counters, depth))
            elif depth and choice > 0.65:
                lines.append(self.branch(counters, depth))
            else:
                lines.append(self.assignment(counters))
        return "\n".join(lines)

    def parameter(self, name):
        kind = self.types[name] if name in self.written else f"const {self.types[name]}"
        declared = name not in self.backwards and self.rng.random() < 0.5
        return f"{kind} {name}[{self.size + MARGIN}]" if declared else f"{kind}* {name}"

    def call(self):
        """Apart, at an offset, in place or overlapping."""
        rng, arguments = self.rng, []
        for name, kind in self.types.items():
            alike = [other for other in self.types if self.types[other] == kind and other < name]
            array = rng.choice(alike) if alike and rng.random() < 0.25 else name
            arguments.append(f"{array}_data + {rng.choice([MARGIN, MARGIN, MARGIN, MARGIN + 1, MARGIN + 4])}")
        return f"kernel({', '.join(arguments)}, {rng.choice([1, 3, self.size])}, 0, {rng.getrandbits(31)});"

    def text(self):
        rng, length = self.rng, self.size + 2 * MARGIN + 4
        x, y, table, extra = (rng.choice(TYPES) for _ in range(4))
        entries = ", ".join(f"({table}){rng.getrandbits(31)}" for _ in range(8))
        bound = rng.choice(
            ["", f"if (n > {self.size}) __builtin_unreachable();", f"if (n > {self.size}) return 0;"]
        )
        filled = [f"{name}_data" for name in self.types if rng.random() < 0.7]
        fills = "".join(
            f"    {name}[i] = (seed = seed * 6364136223846793005u + 1) >> 11;\n" for name in filled
        )
        data = "".join(f"static {kind} {name}_data[{length}];\n" for name, kind in self.types.items())
        calls = "\n  ".join(self.call() for _ in range(rng.randint(1, 3)))
        callees, sites = (self.callees.text, self.callees.calls) if self.callees else ("", "")
        return f"""#include <stdint.h>
#include <stdlib.h>
#include <string.h>
static const {table} table[8] = {{{entries}}};
{rng.choice(["", "static "])}{extra} shared[8];
static uint32_t mix(uint32_t v) {{ return v * 33 ^ v >> 7; }}
{self.shuffle}{callees}
uint32_t kernel({", ".join(map(self.parameter, self.types))}, uint32_t n, int mode, uint32_t k) {{
static {extra} kept[8] = {{1, 2, 3}}, state = 77;
{x} x = k; {y} y = 7; uint16_t local[8] = {{0}};
{bound}
{self.statements([], 3)}
{"x ^= shuffle((uint8_t*)a, (const uint8_t*)b, n, k);" * bool(self.shuffle)}{sites}
{self.rounds() if rng.random() < 0.25 else self.statements([], 2)}
return x ^ (uint64_t)y >> 3 ^ local[k & 7] ^ (uint8_t)a[0];
}}
{data}int main(void) {{
  uint64_t seed = 1;
  for (int i = 0; i < {length}; i++) {{
{fills}    shared[i & 7] = i;
  }}
  {calls}
}}
"""


def random_kernel(seed):
    return Kernel(seed).text()


def random_point(seed):
    rng = random.Random(f"point {seed}")
    point = {
        "schedule": "static",
        "unroll": rng.choice([1, 1, 2, 2, 3, 4]),
        "pipelining": rng.random() < 0.75,
        "memory": rng.choice(["dma", "dma", "dma", "scratchpad", "cache"]),
        **rng.choice([{}] * 5 + [{"memory.a": "cache"}]),
        "bus_width": rng.choice([4, 8]),
        "cache_ports": rng.choice([1, 2]),
        "scratchpad_ports": rng.choice([1, 2]),
        "clock_ns": rng.choice([3, 10]),
        **rng.choice([{}, {"banks": 3}, {"banks": 2, "bank_map": "block"}, {"banks": 4, "bank_map": "xor"}]),
        **rng.choice([{}, {}, {"operators": 1}, {"operators": 2}]),
    }
    if rng.random() < 0.4:
        point.pop("memory.a", None)
        point |= {
            "memory": "shared",
            **rng.choice([{}] * 5 + [{"memory.a": "dma"}]),
            "shared_ports": rng.choice([1, 2, 4]),
            "shared_width": rng.choice([4, 8, 16]),
            "private_bytes": rng.choice([0, 0, 256]),
            "clock_ns": rng.choice([5, 10]),
        }
    # Recomputation needs banks and no state, and duplication of a core that drives its ports a slow clock.
    banked = all(value in ("dma", "scratchpad") for name, value in point.items() if name.startswith("memory"))
    detections = ["duplication"] * (banked or point["clock_ns"] == 10)
    detections += ["recomputation"] * (banked and "kept" not in Kernel(seed).extras)
    return point | rng.choice(
        [{}, {}, {"zeroisation": "always"}, *({"fault_detection": each} for each in detections)]
    )


def random_soc(seed):
    """With an AXI or an OBI bus."""
    return random.Random(f"SoC {seed}").choice(["paper", "paper", "ibex"])


def write_sources(seed, folder):
    """In some, the calls are a library's, so the arguments that they agree on become constants."""
    texts = {"kernel.c": random_kernel(seed)}
    if seed % 16 == 6:
        texts = {
            "kernel.c": texts["kernel.c"].replace("int main(void)", "void run(void)"),
            "main.c": "void run(void);\nint main(void) { run(); }\n",
        }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [folder / name for name in texts]


def check(seed, folder, *, linted=True):
    """Export one kernel, lint it and make 200 random calls. A refusal is an error that names its cause."""
    sources, handoff = write_sources(seed, folder), folder / "handoff"
    try:
        with redirect_stderr(StringIO()):
            spec = pqdse.export_point(
                sources, handoff, random_point(seed), top="kernel", soc=random_soc(seed)
            )
    except pqdse.InputError as refusal:
        return {"outcome": "refused", "reason": str(refusal)}
    except Exception:
        return {"outcome": "wrong", "reason": traceback.format_exc(-3)}
    try:
        found = random_calls(handoff, spec, resolve_kernel(sources, "kernel"), Trial(seed=seed))
    except pqdse.PqdseError as error:
        return {"outcome": "wrong", "reason": str(error)}
    faults = [*found.fault, *(lint(handoff, spec["files"]["rtl"]) if linted else [])]
    if found.matched < Trial().calls:
        faults.append(f"only {found.matched} calls matched")
    return {
        "outcome": "wrong" if faults else "right",
        "reason": "\n".join(faults),
        "matched": found.matched,
        "errors": found.refused,
        "cycles": [sum(found.traced_cycles) / max(len(found.traced_cycles), 1), spec["targets"]["cycles"]],
    }
