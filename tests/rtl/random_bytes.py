"""Seeded random code that moves bytes as hashes do: through buffers, small states and helpers."""

import random

HELPERS = """
static uint64_t load_le(const uint8_t* p, int n) {
  uint64_t v = 0;
  for (int i = 0; i < n; i++) v |= (uint64_t)p[i] << 8 * i;
  return v;
}
static uint32_t load_be(const uint8_t* p) { return p[3] | p[2] << 8 | p[1] << 16 | (uint32_t)p[0] << 24; }
static void store_le(uint8_t* p, uint64_t v) { for (size_t i = 0; i < 8; i++) p[i] = v >> 8 * i; }
static void store_be(uint8_t* p, int n, uint64_t v) { for (int i = n - 1; i >= 0; i--, v >>= 8) p[i] = v; }
static void copy(uint8_t* to, const uint8_t* from, size_t n) { while (n--) *to++ = *from++; }
static void blend(uint8_t* to, const uint8_t* from, unsigned n) {
  for (unsigned i = 0; i < n; i++) to[i] ^= from[i];
}
static void stir(uint64_t* s) {
  for (int round = 0; round < 12; round++) {
    uint64_t a = s[0] + s[3], b = s[1] ^ ~s[2] & a;
    s[0] = b << 13 | b >> 51, s[1] = s[2] + round, s[2] = a ^ s[1] >> 7, s[3] += b;
  }
}
static void absorb(uint64_t* s, const uint8_t* m, size_t n) {
  for (; n + s[4] >= 16; s[4] = 0, stir(s)) {
    for (size_t i = 0; i < 16 - s[4]; i++) s[(s[4] + i) >> 3] ^= (uint64_t)m[i] << 8 * ((s[4] + i) & 7);
    n -= 16 - s[4], m += 16 - s[4];
  }
  for (size_t i = 0; i < n; i++) s[(s[4] + i) >> 3] ^= (uint64_t)m[i] << 8 * ((s[4] + i) & 7);
  s[4] += n;
}
static void squeeze(uint8_t* to, size_t n, uint64_t* s) {
  for (size_t i; n > 0; to += i, n -= i) {
    stir(s);
    for (i = 0; i < n && i < 24; i++) to[i] = s[i >> 3] >> 8 * (i & 7);
  }
}
static uint32_t halve(const uint8_t* p, unsigned n) {
  if (n < 2) {
    uint32_t multiples[4];
    for (int i = 0; i < 4; i++) multiples[i] = *p << i;
    return multiples[0] ^ multiples[3] ^ multiples[*p & 3];
  }
  return halve(p, n / 2) * 3 + halve(p + n / 2, n - n / 2);
}
"""


class Shuffle:
    def __init__(self, seed, size):
        rng = self.rng = random.Random(f"bytes {seed}")
        self.locals = {name: rng.choice([16, 24, 32, 34, 36, 64, 272]) for name in "pq"}
        self.sizes = {**self.locals, "out": size, "in": size}

    def place(self, arrays, length):
        """Where there is room for so many bytes."""
        rng = self.rng
        name = rng.choice([each for each in arrays if self.sizes[each] >= length])
        room = self.sizes[name] - length
        aligned = rng.randrange(room // 8 + 1) * 8
        return f"{name} + " + rng.choice(
            [*[str(aligned)] * 5, str(rng.randint(0, room)), f"(k & {aligned})", f"(v & {room})"]
        )

    def statement(self):
        rng = self.rng
        most = rng.choice([each for each in (8, 8, 13, 16, 24, 32) if each <= max(self.locals.values())])
        length = rng.choice([most, most, f"(n & {most - 1})"])
        to, source = self.place(["p", "q", "p", "q", "out"], most), self.place(["p", "q", "in"], most)
        return rng.choice(
            [
                f"copy({to}, {source}, {length});",
                f"blend({to}, {source}, {length});",
                f"memmove({to}, {source}, {length});",
                f"memset({to}, k, {length});",
                f"memcpy(&v, {source}, 8);",
                f"v += load_le({source}, {rng.choice([3, 4, 8, 8])});",
                f"v ^= load_be({source});",
                f"store_le({to}, v * 5 + k);",
                f"store_be({to}, {rng.choice([2, 4, 8])}, v + k);",
                f"*({to}) ^= v;",
                f"for (int i = 0; i < {min(most // 8, 4)}; i++) s[i] ^= load_le({source} + 8 * i, 8);",
                f"for (int i = 0; i < {min(most // 8, 4)}; i++) store_le({to} + 8 * i, s[i]);",
                f"for (const uint8_t *at = {source}, *end = at + {most - 2}; at < end; at += 3)\n"
                "  v += load_le(at, 3);",
                f"absorb(s, {source}, {length});",
                f"squeeze({to}, {length}, s);",
                "stir(s);",
                f"for (int often = 0; often < 100; often++) blend({self.place('pq', 8)}, in, 8);",
                *[f"v += halve({source}, 8);"] * (rng.random() < 0.3),
            ]
        )

    def statements(self, most):
        return "\n".join(self.statement() for _ in range(self.rng.randint(1, most)))

    def text(self):
        rng = self.rng
        on_heap = rng.random() < 0.4
        fills = "\n".join(
            f"uint8_t {name}[{size}];\nfor (size_t i = 0; i < {size}; i++) {name}[i] = {rng.choice('0k')};"
            for name, size in self.locals.items()
        )
        sums = "\n".join(
            f"for (int i = 0; i < {size // 8}; i++) v = (v << 1 | v >> 63) ^ load_le({name} + 8 * i, 8);"
            for name, size in self.locals.items()
        )
        return f"""{HELPERS}
static uint32_t shuffle(uint8_t* out, const uint8_t* in, uint32_t n, uint32_t k) {{
uint64_t v = k, {"*s = malloc(40)" if on_heap else "s[5]"};
for (int i = 0; i < 4; i++) s[i] = 0;
s[4] = 0;
{fills}
{self.statements(4)}
for (int turn = 0; turn < {rng.choice([1, 3])}; turn++) {{
{self.statements(4)}
}}
{sums}
v ^= s[0] ^ s[1] ^ s[2] ^ s[3];
{"free(s);" * on_heap}
return v ^ v >> 32;
}}
"""


def random_shuffle(seed, size):
    """Defines shuffle(out, in, n, k), for two arrays of `size` bytes, at least 8, that may overlap."""
    return Shuffle(seed, size).text()
