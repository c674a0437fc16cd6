"""What the tracer makes of byte loops, small states and constant arguments, for hardware."""

import runpy
from pathlib import Path

import pytest

from pqdse import InputError
from pqdse._engine import Opcode

GENERATOR = runpy.run_path(str(Path(__file__).parents[1] / "rtl" / "random_bytes.py"))
HELPERS = GENERATOR["HELPERS"].replace("\n", " ")


def accesses(traced):
    return traced.count(Opcode.Load), traced.count(Opcode.Store)


def test_a_hash_of_fixed_length_keeps_its_buffer_and_its_state_in_registers(trace):
    traced = trace(
        HELPERS
        + """
        static void hash(uint8_t *out, const uint8_t *in, size_t length) {
          uint8_t block[32], padded[length + 1];
          uint64_t *s = malloc(32);
          memcpy(padded, in, length);
          padded[length] = 0x80;
          for (int i = 0; i < 32; i++) block[i] = 0;
          copy(block, padded, length + 1);
          for (int i = 0; i < 4; i++) s[i] = load_le(block + 8 * i, 8);
          stir(s);
          for (int i = 0; i < 4; i++) store_le(block + 8 * i, s[i]);
          copy(out, block, 16);
          free(s);
        }
        void f(uint8_t *out, const uint8_t *in) { hash(out, in, 24); }
        int main(void) {
          uint8_t in[25] = {1, 2, 3}, out[17], expected[16];
          f(out + 1, in + 1);
          hash(expected, in + 1, 24);
          return memcmp(out + 1, expected, 16);
        }""",
        inline=True,
    ).replay()
    assert not traced.trace.failed_check
    assert traced.sizes == {"in": 24, "out": 16}
    assert [loop.trip_count for loop in traced.program.loops] == [12]
    assert accesses(traced) == (3, 2)
    assert [window.word_bytes for window in traced.program.windows] == [1, 1]


BUFFERED = """
    uint64_t f(const uint8_t *in, size_t n) {
      uint8_t buffer[512];
      uint64_t sum = 0;
      memset(buffer, 0, 512);
      LABEL for (size_t i = 0; i < n; i++) buffer[i] ^= in[i];
      for (int i = 0; i < 64; i++) sum += load_le(buffer + 8 * i, 8);
      return sum;
    }
    int main(void) { uint8_t in[100] = {1, [99] = 2}; f(in, 100); }"""


def test_loops_over_a_local_buffer_move_words_and_then_the_bytes_that_are_left(trace):
    traced = trace(HELPERS + BUFFERED.replace("LABEL", ""), inline=True).replay()
    assert traced.result == 1 + (2 << 24)
    assert accesses(traced) == (2 * (12 + 4) + 64, 64 + 12 + 4)


def test_a_label_keeps_a_loop_and_the_words_of_its_arrays(trace):
    traced = trace(HELPERS + BUFFERED.replace("LABEL", "mine:"), inline=True)
    assert traced.iterations("mine") == 100
    assert traced.count(Opcode.Store) == 512 + 100


@pytest.mark.parametrize(
    ("skipped", "length", "loads"), [(0, 40, 5), (8, 8, 1), (3, 37, 13 + 3), (0, 21, 2 + 5)]
)
def test_a_sponge_takes_whole_words_when_its_cursor_and_the_length_allow(trace, skipped, length, loads):
    traced = trace(
        HELPERS
        + f"""
        uint64_t f(const uint8_t *in, size_t at, size_t n) {{
          uint64_t s[5] = {{[4] = at}};
          absorb(s, in, n);
          return s[0] ^ s[1];
        }}
        int main(void) {{
          uint8_t in[40] = {{1, 2, 3, [9] = 5, [20] = 7}};
          uint64_t s[5] = {{[4] = {skipped}}};
          absorb(s, in, {length});
          return f(in, {skipped}, {length}) != (s[0] ^ s[1]);
        }}""",
        inline=True,
    ).replay()
    assert not traced.trace.failed_check
    assert len(traced.offsets("in")) == loads


def test_an_overrun_of_a_small_array_is_refused_though_the_array_would_vanish(trace):
    code = """
        int f(const int *in) {
          int kept[4], sum = 0;
          for (int i = 0; i < 4; i++) kept[i] = in[i];
          for (int i = 1; i < 5; i++) sum ^= kept[i];
          return sum;
        }
        int main(void) { int in[4] = {0}; f(in); }"""
    with pytest.raises(InputError, match=r"k\.c:5: a read at byte 16 is outside 'kept', which has 16 bytes"):
        trace(code, inline=True)


def test_only_locals_that_outlast_a_recursive_call_have_one_for_each_level(trace):
    traced = trace(
        HELPERS
        + "uint32_t f(const uint8_t *p) { return halve(p, 8); } int main() { uint8_t p[8] = {5}; f(p); }",
        inline=True,
    )
    assert traced.result == (5 ^ 40 ^ 10) * 27
    assert traced.sizes["multiples"] == 16


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 50))])
def test_random_byte_moves_give_what_the_unoptimised_code_gives(trace, seed):
    traced = trace(
        GENERATOR["random_shuffle"](seed, 32)
        + """
        uint32_t f(uint8_t *out, const uint8_t *in, uint32_t n, uint32_t k) { return shuffle(out, in, n, k); }
        int main(void) {
          for (int call = 0; call < 40; call++) {
            uint8_t ours[80], theirs[80];
            for (int i = 0; i < 80; i++) ours[i] = theirs[i] = rand();
            int n = rand(), k = rand(), out = rand() % 8, in = rand() % 2 ? rand() % 8 : 41;
            if (f(ours + out, ours + in, n, k) != shuffle(theirs + out, theirs + in, n, k)) return 1;
            if (memcmp(ours, theirs, 80)) return 2;
          }
        }""",
        inline=True,
    )
    assert not traced.trace.failed_check
    assert len(traced.calls) == 40


def test_frequent_calls_with_a_constant_length_get_a_copy_of_a_light_callee(trace):
    traced = trace(
        HELPERS
        + """
        static void hash(uint8_t *out, const uint8_t *in, size_t length) {
          uint8_t block[200];
          uint64_t s[4] = {0};
          memset(block, 0, 200);
          copy(block, in, length);
          for (int i = 0; i < 25; i++) s[i & 3] ^= load_le(block + 8 * i, 8), s[i & 3] <<= 1;
          stir(s);
          for (int i = 0; i < 2; i++) store_le(out + 8 * i, s[i]);
        }
        void f(uint8_t *node, const uint8_t *message, size_t length) {
          hash(node, message, length & 127);
          for (int step = 0; step < 200; step++) hash(node, node, 16);
          hash(node, message, length / 2 & 127);
        }
        int main(void) { uint8_t node[16], message[128] = {7}; f(node, message, 100); }""",
        inline=True,
    )
    assert accesses(traced)[0] < 200 * 4


def library_kernel(c_kernel, calls, main=""):
    kernel = c_kernel(
        f"void f(int *, int, int), use(int *); int main(void) {{ int a[64] = {{1}}; use(a); {main} }}"
    )
    (kernel.directory / "library.c").write_text(
        "void f(int *a, int log, int k) {\n  for (int i = 0; i < 1 << log; i++) a[i] *= k;\n}\n"
        "static void twice(int *a, int log) { f(a, log, 3); f(a, log, 5); }\n"
        f"void use(int *a) {{ {calls} }}\n"
    )
    return kernel._replace(sources=(*kernel.sources, kernel.directory / "library.c"))


def test_an_argument_that_the_sources_never_vary_is_a_constant_that_is_checked(trace, c_kernel):
    traced = trace(library_kernel(c_kernel, "twice(a, 4); f(a, 4, 3);"), inline=True).replay()
    assert (traced.loops["line2"].trip_count, traced.sizes["a"]) == (16, 64)
    assert [each.text for each in traced.program.assumptions] == [
        "log is 4, as in every call that the sources make"
    ]


@pytest.mark.parametrize(
    ("calls", "main"), [("twice(a, 4); if (*a < 0) f(a, 5, 3);", ""), ("twice(a, 4);", "f(a, 4, 3);")]
)
def test_a_call_that_is_not_run_or_is_mains_keeps_an_argument_free(trace, c_kernel, calls, main):
    assert trace(library_kernel(c_kernel, calls, main), inline=True).loops["line2"].trip_count == 0
