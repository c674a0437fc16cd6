"""Callees for a random kernel that are large enough to be built once, and calls of them."""

import copy
import random


class Callees:
    """Each has the kernel's parameters and statements of its kind, and may call those before it."""

    def __init__(self, kernel, seed, margin):
        self.kernel, self.margin = copy.copy(kernel), margin
        self.rng = self.kernel.rng = random.Random(f"callees {seed}")
        self.kernel.extras = [each for each in kernel.extras if each != "kept"]
        self.results = []
        self.text = "\n".join(self.define() for _ in range(self.rng.randint(1, 3)))
        self.calls = "\n".join(self.site(len(self.results) - 1 - each % 2) for each in range(3))
        if self.rng.random() < 0.5:
            self.add_sponge()

    def add_sponge(self):
        """A state that one callee takes whole into variables, and that other code indexes freely."""
        rng, size = self.rng, self.kernel.size
        kind, words = rng.choice(["uint8_t", "uint16_t", "uint64_t"]), rng.randint(8, 11)
        held = range(words - rng.choice([0, 0, 1, 2]))
        turns = [(at, rng.choice(held), rng.choice(held)) for at in held]
        ends = ["v{0}"] * 12 + ["v{0} + s[{0}]", "v{1}"]
        self.text += f"""
static void permute({kind}* s, uint32_t rounds) {{
{"".join(f"{kind} v{at} = s[{at}];" for at in held)}
for (uint32_t round = 0; round < (rounds & 3) + 1; round++) {{
{"".join(f"v{at} ^= (v{one} >> 3 | v{at} << 1) + (v{other} ^ round);" for at, one, other in turns)}
{rng.choice(["", "", "if ((v1 & 15) == 2) return;", "s[0] ^= v1;"])}
}}
{"".join(f"s[{at}] = {rng.choice(ends).format(at, one)};" for at, one, _ in turns)}
}}"""
        steps = [
            f"for (int i = 0; i < (int)(n & {size - 1}); i++) s[i & 7] ^= b[i];",
            f"for (int i = 0; i < {size}; i++) a[i] += s[(i + k) & 7];",
            "for (int i = 0; i < 4; i++) { s[b[i] & 7] = i; s[a[i] & 7] += x; }",
            "s[2] += x; s[5] = y;",
            "y ^= s[x & 7]; s[1] = k;",
            "for (int i = 0; i < (int)(k & 3); i++) { s[i] ^= x; permute(s, i); }",
        ]
        for _ in range(rng.randint(1, 2)):
            work = "".join(f"{rng.choice(steps)} permute(s, k >> {at});\n" for at in range(rng.randint(1, 2)))
            self.calls += f"""{{ {kind} s[{words}];
for (int i = 0; i < {words}; i++) s[i] = i * k;
{work}x ^= s[k & 7] + s[{words - 1}]; }}
"""

    def define(self):
        rng, kernel, number = self.rng, self.kernel, len(self.results)
        result = rng.choice(["void", "uint8_t", "int32_t", "uint64_t"])
        parameters = (
            f"{'const ' * (name not in kernel.written)}{kind}* {name}" for name, kind in kernel.types.items()
        )
        inner = [self.site(rng.randrange(number)) for _ in range(rng.randint(0, 2) if number else 0)]
        body = f"""uint32_t x = k, state = 5; int16_t y = 7; uint16_t local[8] = {{0}};
{rng.choice(["", "if ((k & 7) == 1) return y;"])}
for (int i = 0; i < (int)n; i++) {{
  {kernel.assignment(["i"])}
  for (int j = 0; j < (int)(k & 3); j++)
    x = (uint8_t)x * (uint8_t)(y + j) ^ (uint8_t)(x >> 5) * (uint8_t)b[i];
  a[i] += (uint8_t)x * (uint8_t)k;
}}
{"".join(inner)}
{kernel.statements([], 2)}
{"a[0] ^= x + y;" if result == "void" else "return x ^ y ^ local[k & 7];"}"""
        self.results.append(result)
        if result == "void":
            body = body.replace("return y;", "return;")
        heading = f"callee{number}({', '.join(parameters)}, uint32_t n, int mode, uint32_t k)"
        return f"static {result} {heading} {{\n{body}\n}}"

    def call(self, number, locals_):
        rng, kernel = self.rng, self.kernel
        arguments = []
        for name, kind in kernel.types.items():
            alike = [other for other, each in kernel.types.items() if each == kind]
            given = [
                other
                for other in alike
                if (other in kernel.written or name not in kernel.written)
                and (other in kernel.backwards or name not in kernel.backwards)
            ]
            own = [f"own_{other} + {self.margin}" for other in alike if other in locals_]
            arguments.append(rng.choice(given + own * 3))
        length = rng.choice([f"n & {kernel.size - 1}", f"k >> 8 & {kernel.size - 1}", kernel.size, 3])
        value = rng.choice(["k", "x", "k >> 3", "y + 2", "6"])
        text = f"callee{number}({', '.join(arguments)}, {length}, {rng.choice(['mode', 'mode', 0])}, {value})"
        return f"(({text}), 1)" if self.results[number] == "void" else f"(uint64_t){text}"

    def site(self, number):
        """One or two calls, in a scope with arrays of its own."""
        rng, kernel = self.rng, self.kernel
        locals_ = [name for name in kernel.types if rng.random() < 0.6]
        first, second = (self.call(max(number, 0), locals_) for _ in range(2))
        calls = rng.choice(
            [
                f"x ^= {first};",
                f"uint64_t first = {first}; y += {second} + (first >> 1);",
                f"if (x & 4) y = {first}; else x = {second} + 1;",
                f"for (int round = 0; round < {rng.choice([2, '(int)(k & 3)'])}; round++) x += {first};",
                f"for (int round = 0; round < 3; round++) {{ if (x >> round & 1) y ^= {first}; x += y; }}",
                f"if (({first} & 15) == 1) return y; x += {second};",
            ]
        )
        length = kernel.size + 2 * self.margin
        before = "".join(
            f"{kernel.types[name]} own_{name}[{length}];\n"
            f"for (int i = 0; i < {length}; i++) own_{name}[i] = x + i * {rng.choice([1, 37])};\n"
            for name in locals_
        )
        after = "".join(f"x ^= own_{name}[{self.margin} + (y & 7)];\n" for name in locals_)
        return f"{{\n{before}{calls}\n{after}}}\n"
