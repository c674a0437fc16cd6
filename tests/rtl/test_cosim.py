"""A hand-off is right for calls that were never traced, through its driver, in the user's own program.

Each program makes one modest call for the tracer. Given an argument, it makes others and prints the results.
"""

import json
import subprocess

import pytest

import pqdse
from pqdse.program.compiler import clang

DMA = {"schedule": "static", "memory": "dma", "pipelining": True, "scratchpad_ports": 2}
PRELUDE = """#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define EACH(array) for (size_t i = 0; i < sizeof array / sizeof *array; i++)
#define SHOW(array) EACH(array) printf("%lld ", (long long)array[i])
#define FILL(array) EACH(array) array[i] = random() ^ random() << 9
"""
BESIDE_A_TAG = """void f(uint8_t tag[5], uint32_t* row, unsigned back) {
  *(row - back % 16) += tag[back % 5]++;
}
uint8_t tag[5]; uint32_t cells[24];"""
# By kind: the kernel `f` and its data, the traced calls, and the calls that are made 20 times afresh.
KINDS = {
    "stops early": (
        """static int f(uint16_t* odd, const uint16_t from[40]) {
          int n = 0;
          for (int i = 0; i < 40 && n < 12; i++) if (from[i] & 1) odd[n++] = from[i];
          return n;
        }
        uint16_t odd[12], from[40];""",
        "for (int i = 0; i < 40; i++) from[i] = 1; f(odd, from);",
        'FILL(from); for (int i = 0; i < 20; i++) from[i] &= ~1; printf("%d ", f(odd, from)); SHOW(odd);',
    ),
    "a table behind a pointer": (
        """void f(uint32_t* text, const uint16_t* box) {
          for (int i = 0; i < 6; i++) text[i] = box[text[i] % 300];
        }
        uint32_t text[6] = {2}; uint16_t box[300];""",
        "f(text, box);",
        "FILL(text); FILL(box); f(text, box); SHOW(text);",
    ),
    "a mode that main skips": (
        """int16_t f(int16_t v[10], const int16_t* w, char how) {
          for (int i = 0; i < 10; i++) v[i] = how == 'n' ? -v[i] : how == 'a' ? v[i] + w[9 - i] : v[i] >> 1;
          return v[3];
        }
        int16_t v[10], w[10];""",
        "f(v, w, 'n');",
        'FILL(v); FILL(w); printf("%d ", f(v, w, "nax"[round % 3])); printf("%d ", f(v, NULL, 0)); SHOW(v);',
    ),
    "a load that the optimiser sinks": (
        """uint32_t f(const uint32_t* weights, const uint8_t* counts) {
          uint32_t sum = 0;
          for (int i = 0; i < 12; i++)
            for (uint32_t w = weights[i], n = counts[i] & 3; n; n--) sum = sum * 3 + w;
          return sum;
        }
        uint32_t weights[12]; uint8_t counts[12] = {1};""",
        "f(weights, counts);",
        'FILL(weights); FILL(counts); printf("%u ", f(weights, counts));',
    ),
    "traced only in place": (
        """void f(uint32_t* r, const uint32_t* a, const uint32_t* b) {
          for (int i = 0; i < 20; i++) r[i] = a[i] - b[i];
        }
        uint32_t x[20], y[20], z[20];""",
        "f(x, x, y);",
        "FILL(x); FILL(y); f(z, x, y); f(x, x, z); f(y, x, y); f(z, z, z); SHOW(x); SHOW(y); SHOW(z);",
    ),
    "pointers at a distance in one array": (
        """void f(int16_t* to, const int16_t* from) { for (int i = 0; i < 9; i++) to[i] = from[i] ^ i; }
        int16_t line[30], other[9];""",
        "f(line + 3, line);",
        "FILL(line); f(line + round, line + 10); f(other, line + 1); f(line + 21, other); SHOW(line);",
    ),
    "an end pointer into a shared array": (
        """void f(uint8_t* to, const uint8_t* from, const uint8_t* end) {
          while (from < end) *to++ = *from++ + 1;
        }
        uint8_t line[30], far[900];""",
        "f(line + 1, line, line + 20);",
        "FILL(far); f(line, far + 500, far + 500 + round); f(far + 800, line, line + 9); SHOW(far);",
    ),
    "state": (
        """uint64_t f(uint8_t input) {
          static uint64_t hash = 1469598103934665603u;
          static uint8_t last[4] = {9, 8, 7, 6};
          hash = (hash ^ last[input & 3]) * 33;
          last[input >> 6] = input;
          return hash;
        }""",
        "f(1);",
        'printf("%llu ", (unsigned long long)f(random()));',
    ),
    "globals that the program shares": (
        """static uint32_t key[4]; int32_t total;
        void f(const uint8_t* text) { for (int i = 0; i < 8; i++) total ^= key[text[i] & 3]++; }
        uint8_t text[8];""",
        "key[0] = 5; f(text); total++;",
        'FILL(text); key[round & 3] = random(); f(text); SHOW(key); printf("%d ", total--);',
    ),
    "a function pointer": (
        """static uint8_t larger(uint8_t a, uint8_t b) { return a > b ? a : b; }
        uint8_t f(uint8_t (*join)(uint8_t, uint8_t), const uint8_t v[6]) {
          uint8_t all = 0;
          for (int i = 0; i < 6; i++) all = join(all, v[i]);
          return all;
        }
        uint8_t v[6];""",
        "f(larger, v);",
        'FILL(v); printf("%d ", f(larger, v));',
    ),
    "a pointer in a struct": (
        """typedef struct { uint32_t used; uint16_t* cells; uint16_t (*weigh)(uint16_t); } Pool;
        static uint16_t half(uint16_t x) { return x / 2; }
        void f(Pool* pool, uint16_t value) { pool->cells[pool->used++ & 7] += pool->weigh(value); }
        uint16_t one[8], other[8]; Pool pools[2] = {{0, one, half}, {3, other, half}};""",
        "f(&pools[0], 1);",
        "f(&pools[round & 1], random()); SHOW(one); SHOW(other);",
    ),
    "a pointer that advances in a struct": (
        """struct stream { const uint8_t* next; uint32_t bits; };
        void f(struct stream* s, int n) { while (n--) s->bits = s->bits << 3 ^ *s->next++; }
        uint8_t bytes[64]; struct stream s = {bytes};""",
        "f(&s, 2);",
        'FILL(bytes); f(&s, round & 3); printf("%u %d ", s.bits, (int)(s.next - bytes));',
    ),
    "a neighbour that is indexed backwards": (
        """void f(int16_t* out, const int16_t* in, int n) {
          for (int i = 0; i < n; i++) out[i] = in[i] - in[i - 1];
        }
        int16_t line[48], apart[48];""",
        "f(apart, line + 1, 2);",
        "FILL(line); f(line, line + round + 1, round); SHOW(line);",
    ),
    "indexed backwards as far as a declared array": (
        BESIDE_A_TAG,
        "f(tag, cells + 20, 1);",
        "FILL(cells); f((uint8_t*)cells, cells + 2 + round % 16, round); SHOW(cells);",
    ),
    "a pointer that is indexed backwards, beside a recursion's stack": (
        """static int halves(const int* v, int n) {
          return n < 2 ? *v : halves(v, n / 2) * 3 + halves(v + n / 2, n - n / 2);
        }
        int f(int* out, const int* in, int n) {
          int copy[8] = {0};
          for (int i = 0; i < n; i++) out[i] = copy[i & 7] = in[i - 1] & 255;
          return halves(copy, n % 8);
        }
        int line[30], other[30];""",
        "f(other, line + 7, 3);",
        'FILL(line); printf("%d ", f(other, line + 7, round)); SHOW(other);',
    ),
    "pointers of two widths in one array": (
        """void f(uint64_t* sums, const uint8_t* bytes) { for (int i = 0; i < 4; i++) sums[i] += bytes[i]; }
        uint64_t cells[8];""",
        "f(cells, (uint8_t*)cells + 8);",
        "FILL(cells); f(cells + 1, (uint8_t*)cells + round); SHOW(cells);",
    ),
    "exact writes": (
        """void f(uint8_t* out, const uint8_t* in, size_t n) { while (n--) *out++ = ~*in++; }
        uint8_t bytes[100];""",
        "f(bytes, bytes + 50, 50);",
        "FILL(bytes); f(bytes + round, bytes + 2 * round, round); SHOW(bytes);",
    ),
}
QUICK = ("stops early", "pointers at a distance in one array")


def write_program(folder, kernel, traced, fresh):
    path = folder / "program.c"
    path.write_text(
        f"{PRELUDE}{kernel}\nint main(int count, char** words) {{\n"
        f"  if (count == 1) {{ {traced} return 0; }}\n"
        f"  for (int round = 0; round < 20; round++) {{ {fresh} }}\n  return 3;\n}}\n"
    )
    return path


@pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[] if kind in QUICK else pytest.mark.slow) for kind in KINDS]
)
def test_a_program_prints_with_the_rtl_what_it_prints_alone(kind, tmp_path):
    source = write_program(tmp_path, *KINDS[kind])
    subprocess.run([clang(), "-w", source, "-o", tmp_path / "alone"], check=True)
    alone = subprocess.run([tmp_path / "alone", "fresh"], capture_output=True, check=False)
    found = pqdse.export_point(source, tmp_path / "out", DMA, top="f", verify=kind not in QUICK)[
        "verification"
    ]
    assert kind in QUICK or (found["random_calls"] >= 200 and found["unreached"] == [])
    assert kind in QUICK or found["rtl_cycles"] == pytest.approx(found["model_cycles"], rel=0.02)
    with (tmp_path / "printed").open("wb") as output:
        done = pqdse.cosim(tmp_path / "out", source, args="fresh", output=output)
    assert (done.status, (tmp_path / "printed").read_bytes()) == (3, alone.stdout)
    assert done.calls >= 20


@pytest.mark.slow
def test_a_late_reply_of_the_cache_makes_the_mover_fetch_nothing(tmp_path):
    kernel = """uint32_t f(const uint8_t keys[8], const uint32_t* rare, int at) {
      return (keys[at & 7] ^ keys[at >> 3 & 7]) > 127 ? 0 : rare[3];
    }
    uint8_t keys[8]; uint32_t rare[4];"""
    source = write_program(tmp_path, kernel, "f(keys, rare, 1);", "")
    spec = pqdse.export_point(source, tmp_path / "out", DMA | {"memory.keys": "cache"}, top="f", verify=True)
    assert spec["verification"]["random_calls"] >= 200


# By the assumption's kind: the kernel, the traced call, and a call that breaks it.
BROKEN = {
    "size": (
        "int f(const int* v, int n) { int s = 0; while (n--) s += v[n]; return s; } int few[5], many[900];",
        "f(few, 2);",
        "f(many, 900);",
    ),
    "overlap": (
        "void f(int* r, const int* a) { for (int i = 0; i < 8; i++) r[i] = a[7 - i]; } int x[8], y[8];",
        "f(x, y);",
        "f(x, x);",
    ),
    "independence": (
        "void f(int n[8], const uint8_t to[8]) {\n"
        "  tally_independent: for (int i = 0; i < 8; i++) n[to[i] & 7] += i; }\n"
        "int n[8]; uint8_t to[8] = {7, 6, 5, 4, 3, 2, 1, 0};",
        "f(n, to);",
        "memset(to, 1, 8); f(n, to);",
    ),
    "unreached": ('int f(int x) { return x < 0 ? atoi(getenv("X")) : x + 1; }', "f(1);", "f(-1);"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_assumption_is_named_and_fails_the_run(kind, cli, tmp_path):
    source = write_program(tmp_path, *BROKEN[kind])
    settings = [f"{name}={value}" for name, value in DMA.items()]
    told = cli("export", source, "--top", "f", "--out", tmp_path / "out", "--set", *settings, "--verify")
    spec = json.loads((tmp_path / "out" / "spec.json").read_text())
    texts = [each["text"] for each in spec["assumptions"] if each["kind"] == kind]
    assert texts
    assert all(text in told.stderr for text in texts)
    assert spec["verification"]["refused_calls"] > 0
    done = cli("cosim", tmp_path / "out", source, "--args", "fresh", check=False)
    assert done.returncode == 1
    assert "call 1 of f ended with an error status" in done.stderr
    assert any(text in done.stderr for text in texts)


@pytest.mark.slow
@pytest.mark.parametrize("call", ["f(x, z, x + 8, 10);", "f(x, x + 4, x + 4, 4);"])
def test_pointers_that_share_a_memory_do_not_hide_an_overlap_with_a_third(call, tmp_path):
    kernel = """int x[40], y[40], z[40];
    void f(int* a, int* b, const int* c, int k) {
      a[k & 15] = 1; b[0] = a[0] + c[k >> 2 & 3 ^ 1]; b[1] = a[0];
    }"""
    source = write_program(tmp_path, kernel, "f(x + 1, x, y, 0);", call)
    pqdse.export_point(source, tmp_path / "out", DMA, top="f")
    with pytest.raises(pqdse.PqdseError, match="overlaps"):
        pqdse.cosim(tmp_path / "out", source, args="fresh")


@pytest.mark.slow
def test_an_index_past_its_own_pointer_does_not_reach_another_in_the_same_memory(tmp_path):
    kernel = (
        "int x[8], y[999], z[999]; void f(int* a, int* b, int k) { a[k] = 1; b[0] += a[0]; a[1] = b[1]; }"
    )
    source = write_program(tmp_path, kernel, "f(x, x + 1, 2);", "f(y < z ? y : z, y < z ? z : y, 10);")
    pqdse.export_point(source, tmp_path / "out", DMA, top="f", verify=True)
    with pytest.raises(pqdse.PqdseError, match="accesses stay within"):
        pqdse.cosim(tmp_path / "out", source, args="fresh")


@pytest.mark.slow
@pytest.mark.parametrize("memory", ["cache", "dma", "shared"])
def test_a_word_that_reaches_into_a_narrower_neighbour_is_an_error(memory, tmp_path):
    kernel = """uint64_t f(const uint64_t* words, uint8_t* mark, int at) {
      *mark = 9;
      return words[at & 7];
    }
    uint64_t words[8]; uint8_t mark;"""
    source = write_program(tmp_path, kernel, "f(words, &mark, 1);", "f(words, (uint8_t*)words + 57, 7);")
    pqdse.export_point(source, tmp_path / "out", DMA | {"memory": memory}, top="f")
    with pytest.raises(pqdse.PqdseError, match="overlap"):
        pqdse.cosim(tmp_path / "out", source, args="fresh")


@pytest.mark.slow
@pytest.mark.parametrize("memory", ["cache", "dma", "shared"])
def test_a_word_below_its_pointer_that_holds_a_neighbours_last_byte_is_an_error(memory, tmp_path):
    fresh = "f((uint8_t*)cells, cells + 5, 4);"
    source = write_program(tmp_path, BESIDE_A_TAG, "f(tag, cells + 20, 1);", fresh)
    pqdse.export_point(source, tmp_path / "out", DMA | {"memory": memory}, top="f")
    with pytest.raises(pqdse.PqdseError, match="overlap"):
        pqdse.cosim(tmp_path / "out", source, args="fresh")


@pytest.mark.slow
def test_a_whole_program_can_be_the_kernel(tmp_path):
    source = tmp_path / "whole.c"
    source.write_text("unsigned v[4] = {1, 2, 3}; int main(void) { return v[v[0]++ & 3] != 2; }")
    spec = pqdse.export_point(source, tmp_path / "out", DMA, top="main", verify=True)
    assert spec["verification"]["random_calls"] >= 200
    assert pqdse.cosim(tmp_path / "out", source)[:2] == (0, 1)


@pytest.fixture(scope="module")
def handoff(tmp_path_factory):
    folder = tmp_path_factory.mktemp("select") / "hand off é"
    kernel = """typedef uint8_t byte;
    int32_t choose(byte r[24], const byte* a, _Bool swap, int64_t bias) {
      for (int i = 0; i < 24; i++) if (swap) r[i] = a[i];
      return (bias >> 33) - r[0];
    }"""
    source = write_program(folder.parent, kernel, "static byte r[24], a[24]; choose(r, a, 1, 0);", "")
    pqdse.export_point(source, folder, DMA, top="choose")
    return folder


def test_the_driver_stands_alone_with_the_functions_signature(handoff, tmp_path):
    (tmp_path / "use.c").write_text(
        '#include "choose_accelerator.h"\n'
        "int32_t (*const same)(uint8_t*, const uint8_t*, _Bool, int64_t) = choose;\n"
        "int main(void) { return choose_device != 0; }\n"
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{handoff}"]
    subprocess.run([clang(), *strict, "use.c", handoff / "choose_accelerator.c"], cwd=tmp_path, check=True)


def test_a_program_need_not_define_the_function(handoff, cli, tmp_path):
    (tmp_path / "test.c").write_text(
        PRELUDE + "int32_t choose(uint8_t*, const uint8_t*, _Bool, int64_t);\n"
        "int main(int count, char** words) {\n"
        '  uint8_t r[24] = {1}; printf("%d\\n", choose(r, (const uint8_t*)words[1], 1, -(1ll << 40)));\n'
        "  puts((char*)r); return STATUS;\n"
        "}\n"
    )
    word = "abcdefghijklmnopqrstuvw"
    done = cli(
        "cosim", handoff, "test.c", "--cflags", "-DSTATUS=5", "--args", word, cwd=tmp_path, check=False
    )
    assert (done.returncode, done.stdout) == (5, f"{-128 - ord('a')}\n{word}\n")
    assert "the RTL ran 1 call in" in done.stderr


def test_only_the_kernels_own_static_is_replaced(handoff, tmp_path):
    (tmp_path / "other.c").write_text(
        "static int choose(void) { return 40; } int other(void) { return choose(); }"
    )
    (tmp_path / "program.c").write_text(
        PRELUDE
        + "static int32_t choose(uint8_t* r, const uint8_t* a, _Bool swap, int64_t bias) { return 0; }\n"
        "int other(void); uint8_t r[24], a[24];\n"
        "int main(void) { return other() + choose(r, a, 0, 2ll << 33); }\n"
    )
    assert pqdse.cosim(handoff, [tmp_path / "other.c", tmp_path / "program.c"])[:2] == (42, 1)


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("int choose(int); int main(void) { return choose(1); }", r"Declare it as: .*choose\("),
        ("int main(void) { return }", "does not compile"),
        ("int missing(void); int main(void) { return missing(); }", "nothing defines missing"),
    ],
)
def test_bad_programs_are_refused(handoff, tmp_path, program, message):
    (tmp_path / "bad.c").write_text(program)
    with pytest.raises(pqdse.InputError, match=message):
        pqdse.cosim(handoff, tmp_path / "bad.c")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (None, "has no spec.json"),
        ("[]", "is not from `pqdse export`"),
        ('{"files": {"rtl": ["a.sv"]}}', "earlier release"),
        ('{"files": {"rtl": [], "driver": []}}', "has no RTL"),
    ],
)
def test_bad_handoffs_are_refused(tmp_path, spec, message):
    if spec:
        (tmp_path / "spec.json").write_text(spec)
    with pytest.raises(pqdse.InputError, match=message):
        pqdse.cosim(tmp_path, __file__)
