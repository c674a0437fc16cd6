"""What the tracer proves uses no traced value, so any run is a fair check of it."""

import random
from collections import defaultdict

import pytest

from pqdse._engine import NONE, Opcode, SizeSource

TYPES = ["uint8_t", "int8_t", "uint16_t", "int16_t", "uint32_t", "uint64_t"]
ARRAYS = {"a": 64, "b": 64, "t": 16}
MAIN = """
int main(void) {
  static uint8_t a[64]; static uint16_t b[64];
  for (int call = 0; call < 24; call++) {
    for (int i = 0; i < 64; i++) a[i] = rand() >> call % 3 * 12, b[i] = rand() >> call % 4 * 8;
    f(a, b, rand() >> call % 4 * 9, rand() % 20);
  }
}"""


class RandomKernel:
    def __init__(self, seed):
        self.random, self.counters, self.loops = random.Random(seed), [], 0

    def value(self, depth=2):
        pick = self.random.choice
        if depth == 0:
            return pick([*self.counters * 3, "x", "y", "z", "m", "n", f"{pick([0, 1, 2, 3, 7, 100, 255])}u"])
        a, b = (f"(uint32_t)({self.value(self.random.randrange(depth))})" for _ in range(2))
        return pick(
            [
                f"{a} {pick('+-*&|^')} {b}",
                f"{a} {pick(['<<', '>>'])} ({b} & 7)",
                f"{a} {pick('/%')} (({b} & 15) + 1)",
                f"(int16_t){a} {pick(['/', '%', '>>'])} 3",
                f"({pick(TYPES)}){a}",
                f"({self.condition(0)} ? {a} : {b})",
                self.element(depth - 1),
            ]
        )

    def condition(self, depth=1):
        kind, pick = self.random.choice(TYPES), self.random.choice
        return f"({kind})({self.value(depth)}) {pick(['<', '<=', '>', '==', '!='])} ({kind})({self.value(0)})"

    def element(self, depth=1):
        name, size = self.random.choice(list(ARRAYS.items()))
        index = f"(uint32_t)({self.value(depth)})"
        steps = [f"{each} + {self.random.randrange(3)}" for each in self.counters if size == 64] * 2
        clamped = f"{index} < {size - 3} ? {index} : 1"
        return f"{name}[{self.random.choice([f'{index} % {size - 5}', f'{index} & 7', clamped, *steps])}]"

    def statement(self, depth):
        pick = self.random.choice
        kind = pick(
            ["set", "store", "store", *["if", "for", "for"] * (depth > 0), *["leave"] * bool(self.counters)]
        )
        if kind == "if":
            return f"if ({self.condition()}) {self.block(depth - 1)} else {self.block(depth - 1)}"
        if kind == "leave":
            return f"if ({self.condition()}) {pick(['break', 'continue', 'return z'])};"
        if kind != "for":
            return f"{pick('xyz') if kind == 'set' else self.element()} = {self.value()};"
        self.loops += 1
        i, end = f"i{self.loops}", pick(["3", "12", "n", "(x & 15)"])
        head = pick([f"{i} = 0; {i} < {end}; {i} += {pick('123')}", f"{i} = {end}; {i} > 0; {i}--"])
        self.counters.append(i)
        body = self.block(depth - 1)
        self.counters.pop()
        return f"for ({pick(['int', 'unsigned', 'size_t', 'uint8_t'])} {head}) {body}"

    def block(self, depth):
        return "{\n" + "\n".join(self.statement(depth) for _ in range(self.random.randint(1, 3))) + "}"

    def text(self):
        x, y, z = (self.random.choice(TYPES) for _ in range(3))
        body = "\n".join(self.statement(3) for _ in range(5))
        head = f"{x} x = 1; {y} y = m; {z} z = 0; uint16_t t[16] = {{0}}; t[1] = 5;"
        top = "uint32_t f(uint8_t *a, uint16_t *b, uint32_t m, uint32_t n)"
        return f"{top} {{ {head} {body} b[63] = x; return y; }}"


def bytes_in(spans):
    return {at for span in spans for at in range(span.begin, span.end)}


def steps(program, call):
    """Each access as (is a store, array, bytes, the run and iteration of each loop around it)."""
    blocks, loops, instructions = program.blocks, program.loops, program.instructions
    accesses, running = iter(call.accesses), {}
    for time, number in enumerate(call.path):
        around, loop = [], blocks[number].loop
        while loop != NONE:
            around.append(loop)
            loop = loops[loop].parent
        running = {loop: running.get(loop, (time, 0)) for loop in around}
        if around and loops[around[0]].header == number:
            run, trips = running[around[0]]
            running[around[0]] = run, trips + 1
            assert trips < (loops[around[0]].max_trips or trips + 1)
        for each in instructions[blocks[number].first : blocks[number].first + blocks[number].size]:
            if each.opcode in (Opcode.Load, Opcode.Store):
                access = next(accesses)
                span = set(range(access.offset, access.offset + each.width // 8))
                yield each.opcode == Opcode.Store, access.array, span, dict(running)


def hold_to_its_proofs(program, call):
    windows = {window.array: window for window in program.windows}
    independent = [loop.proved_independent for loop in program.loops]
    read, written, touches = defaultdict(set), defaultdict(set), defaultdict(set)
    for store, array, span, running in steps(program, call):
        if window := windows.get(array):
            assert (
                span <= bytes_in(window.may_write)
                if store
                else span - written[array] <= bytes_in(window.may_read)
            )
            for other in (program.windows[each] for each in window.in_place):
                assert not {at - window.before + other.before for at in span} & written[other.array]
        (written if store else read)[array] |= span
        for loop, (run, trip) in running.items():
            for at in span if independent[loop] else ():
                assert all(
                    when == trip or not (store or stored) for when, stored in touches[loop, run, array, at]
                )
                touches[loop, run, array, at].add((trip, store))
    for array, window in windows.items():
        assert bytes_in(window.always_read) <= read[array]
        assert bytes_in(window.always_written) <= written[array]


def check_random_kernel(trace, seed):
    traced = trace(RandomKernel(seed).text() + MAIN, inline=True).replay()
    for call in traced.calls:
        hold_to_its_proofs(traced.program, call)
    return traced


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 40))]
)
def test_random_kernels_stay_within_what_was_proved(trace, seed):
    check_random_kernel(trace, seed)


def sizes(traced):
    return {name: (array.bytes, array.size_source) for name, array in traced.arrays.items()}


@pytest.mark.parametrize("inline", [False, True])
def test_each_source_of_a_size(trace, c_kernel, inline):
    code = """
        typedef struct { int16_t c[40]; } poly;
        int f(const uint8_t pool[48], const int *table, const short roomy[100], poly *p,
              const char *text, int *heap, int n);
        int f(const uint8_t pool[], const int *table, const short roomy[100], poly *p,
              const char *text, int *heap, int n) {
          int kept = 0;
          for (int i = 0; i < 48 && kept < 4; i++) kept += pool[i] < 9;
          if (n > 50) kept += roomy[9] + table[pool[0] & 31];
          for (int i = 0; i < n; i++) p->c[i] = text[i] + heap[i];
          return kept;
        }
        int main(void) {
          static uint8_t pool[900]; static int table[900]; static short roomy[100]; static poly p[9];
          char text[30] = "";
          f(pool, table, roomy, p, text + 10, calloc(70, 4), 2);
        }"""
    traced = trace(code, inline)
    assert sizes(traced) == {
        "pool": (48, SizeSource.Declaration),
        "table": (128, SizeSource.Proof),
        "roomy": (20, SizeSource.Proof),
        "p": (80, SizeSource.Declaration),
        "text": (20, SizeSource.Object),
        "heap": (280, SizeSource.Object),
    }
    assumed = {each.subject for each in traced.program.assumptions if each.kind.name == "Size"}
    assert assumed == {"p", "text", "heap"}
    assert sizes(trace(c_kernel(code, sizes=(("heap", 64),)), inline))["heap"] == (64, SizeSource.User)


def test_a_declaration_is_no_promise_where_main_passes_less(trace):
    code = """int f(const char text[64]) { int n = 0; while (n < 64 && text[n]) n++; return n; }
              int main(void) { char text[] = "four"; f(text); }"""
    assert sizes(trace(code, inline=True)) == {"text": (64, SizeSource.Proof)}


def test_memory_of_unknown_extent_is_simulated_but_not_built(trace, c_kernel):
    code = """#include <sys/mman.h>
        void f(int *a, int n) { while (n--) a[n] = n; }
        int main(void) { f(mmap(0, 4096, PROT_WRITE | PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 5); }"""
    assert "--sizes a=BYTES" in trace(code, inline=True).program.obstacles[0]
    assert not trace(c_kernel(code, sizes=(("a", 400),)), inline=True).program.obstacles


def in_place_pairs(program):
    windows = program.windows
    return {"".join(sorted((each.name, windows[other].name))) for each in windows for other in each.in_place}


@pytest.mark.parametrize(
    ("body", "pairs", "independent"),
    [
        ("for (int i = 0; i < 8; i++) r[i] = a[i] + b[7 - i];", {"ar"}, True),
        ("for (size_t i = 0; i < n; i++) r[i] = a[i] + b[i + 1];", {"ar", "br"}, True),
        ("for (size_t i = 1; i < n; i++) r[i] = a[i - 1] + b[i];", {"br"}, True),
        ("for (size_t i = 1; i < n; i++) r[i] = r[i / 2] + b[0] + a[i];", {"ar"}, False),
        ("while (n--) *r++ = *a++ + *b--;", {"ar"}, True),
        ("for (unsigned i = 0; i < n; i++) r[2 * i] = a[2 * i + 1], r[2 * i + 1] = b[2 * i];", {"ar"}, True),
    ],
)
def test_what_works_in_place_and_what_is_independent(trace, body, pairs, independent):
    main = "int main(void) { static int r[16], a[16], b[32]; f(r, a, b + 8, 4); }"
    kernel = f"void f(int r[16], const int a[16], const int *b, size_t n) {{ {body} }}"
    program = trace(kernel + main, True).program
    assert in_place_pairs(program) == pairs
    assert [loop.proved_independent for loop in program.loops] == [independent]


def test_an_overlap_that_separate_memories_would_get_wrong_is_one_array(trace):
    code = """void f(int *r, const int *a) { for (int i = 0; i < 8; i++) r[i] = a[i] * 3; }
              int main(void) { static int x[12] = {1}, y[8]; f(x + %d, x); f(y, x); }"""
    assert trace(code % 0, inline=True).replay().sizes == {"r": 32, "a": 32}
    shared = trace(code % 2, inline=True).replay()
    assert [(each.name, each.bytes, each.offset) for each in shared.program.windows] == [
        ("r", 32, NONE),
        ("a", 32, NONE),
    ]
    assert not shared.program.loops[0].proved_independent


def test_a_claim_that_holds_only_for_the_traced_input_is_an_assumption(trace):
    program = trace(
        """void f(int *count, const uint8_t *key) {
             clear_independent: for (int i = 0; i < 8; i++) count[i] = key[i];
             tally_independent: for (int i = 0; i < 8; i++) count[key[i] & 7]++;
             if (count[0] > 99) count[1] = rand();
           }
           int main(void) { int count[8]; uint8_t key[8] = {0, 1, 2, 3, 4, 5, 6, 7}; f(count, key); }""",
        inline=True,
    ).program
    assert [(each.kind.name, each.subject) for each in program.assumptions] == [
        ("Overlap", ""),
        ("Independence", "tally"),
        ("Unreached", "rand"),
    ]
    assert [each.fault for each in program.instructions if each.fault != NONE] == [2]
