"""C on the microcontrollers: the C library, whole studies, and kernels whose types depend on the host."""

import pytest

import pqdse
from pqdse.base.errors import InputError
from pqdse.explore.models import on_host
from pqdse.program.catalog import bundled_kernel, kernel_names, workload_names
from pqdse.program.resolve import resolve_kernel
from pqdse.soc.preset import load_soc

LIBRARY = r"""
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#define CHECK(x) if (!(x)) { printf("failed: %s\n", #x); exit(1); }
static jmp_buf back;
__attribute__((noinline)) void escape(int n) { if (n) escape(n - 1); else longjmp(back, 1); puts("no"); }
__attribute__((noinline)) void f(volatile int *n) { if (!setjmp(back)) escape(*n); }
int main(int count, char **words) {
  CHECK(sizeof(long) == 4 && sizeof(void *) == 4 && (char)-count > 0);
  char text[64], *block = calloc(1 << 20, count);
  struct stat about;
  FILE *file = fopen(words[1], "r");
  double number = 0;
  CHECK(file && !fseek(file, 2, SEEK_SET) && fscanf(file, "%lf", &number) == 1 && !stat(words[1], &about));
  snprintf(text, sizeof text, "%.3f %lld %d", sqrt(number), (1LL << 40) / about.st_size, (int)(float)number);
  CHECK(!strcmp(text, "1.414 274877906944 2"));
  for (int length = 0; length < 40; length++) {
    memcpy(block + length % 8, text + length % 3 * 2, length);
    CHECK(!memcmp(block + length % 8, text + length % 3 * 2, length) && !block[48]);
  }
  free(block);
  volatile int depth = 3;
  f(&depth), f(&depth);
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("soc", ["ibex", "iot"])
def test_a_program_has_the_c_library_and_the_hosts_types(c_file, tmp_path, capsys, soc):
    (tmp_path / "input").write_text("x 2\n")
    found = pqdse.profile(c_file(LIBRARY), top="f", args=[str(tmp_path / "input")], soc=soc)
    assert "warning" not in capsys.readouterr().err
    assert found.spread.calls == 2
    assert found.functions.set_index("function")["calls"]["escape"] == 4
    with pytest.raises(InputError, match=r"null pointer \(in main\)"):
        pqdse.profile(c_file("int *volatile p; int main(void) { return *p; }"), soc=soc)
    with pytest.raises(InputError, match="nothing defines absent"):
        pqdse.profile(c_file("int absent(void); int main(void) { return absent(); }"), soc=soc)


@pytest.mark.slow
@pytest.mark.parametrize("soc", ["ibex", "iot"])
@pytest.mark.parametrize("name", ["mlkem768-decaps", "bliss-sign", "rlwe-ziggurat", "ntru1087-decrypt"])
def test_bundled_workloads_pass_their_own_checks(capsys, name, soc):
    assert name in workload_names()
    assert pqdse.profile(name, soc=soc).amdahl["calls"].min() >= 1
    assert "warning" not in capsys.readouterr().err


@pytest.mark.slow
def test_every_bundled_kernel_suits_a_32_bit_host():
    for name in kernel_names():
        assert "-funsigned-char" in on_host(bundled_kernel(name), load_soc("ibex")).cflags


@pytest.mark.slow
def test_a_study_gains_on_every_microcontroller(tmp_path):
    baselines = {}
    for soc in ("ibex", "ibex-fast", "iot"):
        study = {
            "kernels": ["chacha20"],
            "workloads": ["newhope-client"],
            "soc": soc,
            "space": {"memory": "dma"},
        }
        run = pqdse.run(study, tmp_path / soc, jobs=1)
        (row,) = run.system.to_dict("records")
        limit = pqdse.profile("newhope-client", soc=soc).amdahl.set_index("kernel")["speedup_limit"][
            "chacha20"
        ]
        assert 1 < row["speedup"] < limit
        assert run.manifest["hosts"]["newhope-client"]["host"] == soc
        baselines[soc] = row["baseline_cycles"]
    assert baselines["ibex"] > baselines["ibex-fast"] > baselines["iot"]


HEADERS = "#include <stddef.h>\n#include <stdint.h>\n"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        (
            "void f(long a[][2]) { **a += 1; }",
            r"\.c:3: .*'a' uses the type long which has 4 bytes there and 8",
        ),
        ("struct s { long *p; }; void f(struct s *s) { *s->p = 1; }", "holds a pointer, in the member p,"),
        ("size_t sizes[4]; void f(int *a) { *a = sizes[1]; }", "'sizes' uses the type size_t"),
        ("int g(int x) { unsigned long y = x; return y >> 9; } void f(int *a) { *a = g(*a); }", "'y' uses"),
        ("void f(void *p) { struct { size_t n; } *s = p; s->n = 1; }", "'s' uses the type size_t"),
        ("void f(uint8_t *a) { *(unsigned long *)a = 0; }", r"a cast to unsigned long \* uses"),
        ("unsigned long f(int x) { return x; }", "the result of f uses the type unsigned long"),
        ("void f(uint8_t *a) { *(size_t *)a = 0; }", r"a cast to size_t \* uses"),
        ("void f(uint64_t *a) { *a |= 1UL << 40; }", "a constant is undefined there and 1099511627776"),
        ("void f(uint64_t *a) { *a &= ~7UL; }", "a constant is 4294967288 there and -8"),
        ("void f(uint32_t *a) { *a = *a * 0x01010101UL >> 24; }", "can have wrapped at 32 bits"),
        ("void f(uint64_t *a) { *a = (long)*a >> 3; }", "converts a value to long"),
        ("void f(uint32_t *a) { long x = *a; *a = x < 0; }", "converts a value to long"),
        ("int f(char *s) { size_t h = 5; while (*s) h = h * 33 + *s++; return h % 7; }", "can have wrapped"),
        ("int f(size_t a, size_t b) { return (a - b) >> 31; }", "can have wrapped"),
        ("int f(int x) {\n#ifdef __LP64__\nreturn x + 1;\n#endif\nreturn x - 1; }", r"\.c:5: .*through #if"),
        ("int t[] = {sizeof(long), 1}; int f(int x) { return t[x]; }", "starts with other values"),
    ],
)
def test_a_kernel_whose_types_differ_on_the_host_is_refused_by_name(c_file, source, complaint):
    path = c_file(f"{HEADERS}{source} int main(void) {{}}")
    with pytest.raises(InputError, match=complaint):
        pqdse.evaluate(path, top="f", soc="iot")


SHARED = """
    struct sponge { uint32_t used; uint32_t rate; uint64_t *lanes; size_t total; };
    void f(struct sponge *s, size_t *length) { BODY; }
    int main(void) { uint64_t lanes[2] = {0}; struct sponge s = {0, 1, lanes}; size_t n[2]; f(&s, n); }"""


def test_shared_memory_may_differ_where_the_hardware_does_not_go(c_file):
    path = c_file(HEADERS + SHARED.replace("BODY", "*length += s->lanes[s->rate & 1] ^= ++s->used"))
    assert pqdse.evaluate(path, top="f", soc="ibex")["status"][0] == "simulated"


@pytest.mark.parametrize(
    ("body", "name"), [("s->total++", "s"), ("s->lanes++", "s"), ("length[1]++", "length")]
)
def test_hardware_that_goes_where_shared_memory_differs_is_refused(c_file, body, name):
    with pytest.raises(InputError, match=f"does not suit the 32-bit host 'ibex': '{name}' "):
        pqdse.evaluate(c_file(HEADERS + SHARED.replace("BODY", body)), top="f", soc="ibex")


def test_an_initialiser_may_leave_members_at_zero(c_file):
    source = """struct reader { const uint8_t *next; uint32_t bits, count; };
    int f(const uint8_t *in) { struct reader r = {.next = in}; return r.bits + *r.next; }
    int main(void) { uint8_t in[1] = {0}; return f(in); }"""
    assert pqdse.evaluate(c_file(HEADERS + source), top="f", soc="ibex")["status"][0] == "simulated"


def test_counts_fixed_widths_and_other_functions_are_accepted(c_file):
    source = """
    struct state { uint8_t a; uint64_t b; struct { char c; double d; } inner[2]; };
    struct cursor { size_t at; const uint8_t *from; };
    static uint8_t next(struct cursor *c) { return c->from[c->at++]; }
    void f(struct state *s, const uint8_t *in, size_t n) {
      struct cursor c = {n, in};
      for (long i = 0; i < 4L; i++) s->b += next(&c) * (1UL << i) + (n - 1) / 8 + sizeof c;
      s->a = (s->a * 0x9e3779b9UL & 0xffffUL) >> 8;
      s->a = (in[0] * 256UL + in[1]) / 3;
      s->inner[0].c = (uint32_t)s->b + 0x8f1bbcdcL;
    }
    int main(void) { long unrelated = 0; return unrelated; }
    """
    kernel = resolve_kernel([c_file(HEADERS + source)], "f")
    assert on_host(kernel, load_soc("ibex")).cflags == ("-funsigned-char",)


def test_a_kernel_is_traced_with_the_hosts_char(c_file):
    path = c_file("""
    void f(const char *in, int *out) { for (int i = 0; i < 100 + in[0]; i++) out[i] = i; }
    int main(void) { static char in[] = {-64}; static int out[400]; f(in, out); }
    """)
    signed, unsigned = (
        pqdse.evaluate(path, {"memory": "scratchpad"}, top="f", soc=soc)["cycles"][0]
        for soc in ("paper", "ibex")
    )
    assert unsigned / signed == pytest.approx((100 + 192) / (100 - 64), rel=0.15)


@pytest.mark.slow
def test_a_kernel_may_be_cpp_with_the_standard_headers(c_file):
    source = """
    #include <algorithm>
    #include <array>
    #include <cstdint>
    template <typename Word> struct Block { std::array<Word, 8> words; };
    void f(Block<WORD> &block) { for (auto &word : block.words) word = std::max<WORD>(word, 3); }
    int main() { static Block<WORD> block; f(block); return block.words[1] - 3; }
    """
    good, bad = (c_file(source.replace("WORD", word), f"{word}.cpp") for word in ("uint32_t", "long"))
    assert on_host(resolve_kernel([good], "f"), load_soc("ibex"))
    for soc in ("ibex", "paper"):
        assert 8 < pqdse.profile(good, top="f", soc=soc).instructions < 100
    with pytest.raises(InputError, match=r"'block' uses the type .*, in the member words"):
        on_host(resolve_kernel([bad], "f"), load_soc("ibex"))
