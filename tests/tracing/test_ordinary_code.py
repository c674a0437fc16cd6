"""Code and flags as people have them."""

import json
import subprocess

import pytest

import pqdse
from pqdse import InputError
from pqdse._engine import ArrayKind, Opcode
from pqdse.program import compiler
from pqdse.program.resolve import resolve_kernel


@pytest.mark.parametrize("inline", [False, True])
def test_heap_blocks_that_the_kernel_keeps_to_itself_are_local_arrays(trace, inline):
    traced = trace(
        """
        typedef struct { uint32_t *lanes; } sponge;
        static void begin(sponge *s) { s->lanes = calloc(6, 4); if (!s->lanes) exit(1); }
        uint32_t f(const uint8_t *m) {
          uint32_t sum = 0;
          for (int round = 0; round < 2; round++) {
            sponge s;
            begin(&s);
            for (int i = 0; i < 8; i++) s.lanes[m[i] % 6] += i;
            sum += s.lanes[round];
            printf("%u", sum);
            free(s.lanes);
          }
          return sum;
        }
        int main(void) { uint8_t m[8] = {0, 1, 7, 6}; f(m); }""",
        inline,
    ).replay()
    assert traced.result == (3 + 4 + 5 + 6 + 7) + (1 + 2)
    assert (traced.arrays["lanes"].kind, traced.sizes["lanes"]) == (ArrayKind.Local, 24)
    assert not traced.program.assumptions
    assert traced.program.notes == ["k.c:11: printing is left out of the hardware"]


@pytest.mark.parametrize("inline", [False, True])
def test_recursion_becomes_a_loop_with_a_stack(trace, inline):
    traced = trace(
        """
        static int odd(const int *v, int n);
        static int even(const int *v, int n) {
          int half[2];
          if (n == 1) return *v;
          for (int i = 0; i < 2; i++) half[i] = odd(v + i * n / 2, n / 2);
          return half[*v & 1] * 2 + half[1];
        }
        static int odd(const int *v, int n) { return n == 1 ? *v : even(v, n / 2) - even(v + n / 2, n / 2); }
        int f(const int *v) { return even(v, 8); }
        int main(void) { int v[8] = {9, 2, 4, 1, 8, 3, 5, 1}; exit(f(v) != even(v, 8)); }""",
        inline,
    )
    assert not traced.trace.failed_check
    assert (traced.count(Opcode.Call), traced.sizes["v"], traced.program.obstacles) == (0, 32, [])


def test_the_caller_works_out_what_depends_on_its_own_addresses(trace):
    traced = trace(
        """
        typedef struct { int n; const short *data; } job;
        static const short low[2] = {1, 2}, high[2] = {30, 40}, *const tables[2] = {low, high};
        int twice(int x) { return 2 * x; }
        int f(const job *j, int (*op)(int), int *also) {
          int sum = 0;
          for (int i = 0; i < 4; i++) sum += op(j->data[i]) + tables[j->n][i & 1];
          if (also) *also = sum;
          return sum;
        }
        int main(void) { short data[4] = {1, 2, 3, 4}; job j = {1, data}; f(&j, twice, NULL); }""",
        inline=True,
    ).replay()
    parameters = traced.program.functions[0].parameters
    assert (traced.result, traced.program.obstacles) == (20 + 140, [])
    assert [each.declaration for each in parameters if not each.expression] == [
        "const struct job *j",
        "int (*op)(int)",
        "int *also",
    ]
    assert len(parameters) == 6
    assert (traced.sizes["data"], traced.sizes["also"]) == (8, 4)


def test_a_pointer_that_the_kernel_advances_in_its_caller_s_struct(trace):
    traced = trace(
        """
        typedef struct { const uint8_t *next; } stream;
        int f(stream *s, uint8_t *out) {
          int n = *s->next++ & 7;
          for (int i = 0; i < n; i++) out[i] = *s->next++;
          return n;
        }
        int main(void) {
          uint8_t bytes[40] = {2, 7, 8, 1, 9}, out[8];
          stream s = {bytes};
          return f(&s, out) + f(&s, out) != 3 || s.next != bytes + 5 || out[0] != 9;
        }""",
        inline=True,
    ).replay()
    assert (traced.trace.failed_check, traced.program.obstacles, traced.sizes["next"]) == ("", [], 8)


def test_statics_are_state_inputs_or_scratch_by_who_uses_them(trace):
    traced = trace(
        """
        static int weights[4], shared, scratch[4], seed = 77;
        int f(int x) {
          for (int i = 0; i < 4; i++) scratch[i] = weights[i] * x;
          return scratch[x & 3] + seed++ + shared++;
        }
        int main(void) { f(1); return shared != 1; }""",
        inline=True,
    ).replay()
    assert {window.name for window in traced.program.windows} == {"weights", "shared"}
    assert (traced.arrays["seed"].internal, traced.arrays["seed"].contents) == (True, [77, 0, 0, 0])
    assert (traced.arrays["scratch"].kind, traced.count(Opcode.Mul)) == (ArrayKind.Local, 4)


def test_no_volatile_access_is_dropped(c_kernel):
    source = c_kernel("""
        void f(volatile int *port, int *v) { for (int i = 0; i < 32; i++) v[i] = *port; }
        int main(void) { int port = 0, v[32]; f(&port, v); }""").sources[0]
    point = {"schedule": "dataflow", "memory": "scratchpad", "unroll": 32, "banks": 32, "scratchpad_ports": 8}
    assert pqdse.evaluate(source, point, top="f")["cycles"][0] >= 32


def test_old_c_with_a_makefile_s_flags_and_a_pattern(trace, tmp_path):
    (tmp_path / "a.c").write_text("f(v) int *v; { step(v); return v[0] + abs(v[1]); }")
    (tmp_path / "b.c").write_text("""void step(int *v) { *v += 4; }
        main() { int *v = malloc(8); v[0] = sqrt(9.0), v[1] = -2; f(v); return 0; }""")
    flags = "-Wall -Werror -Os -c -o out.o -MD -MP -MF out.d -std=gnu99 -fconserve-stack -fno-tree-ch"
    assert trace(resolve_kernel(["*.c", "a.c"], "f", flags, directory=tmp_path)).result == 9
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.c", "b.c"]
    with pytest.raises(InputError, match=r"no file matches .*\*\.cpp"):
        resolve_kernel(["*.cpp"], "f", directory=tmp_path)


def test_cxx_with_pragmas(trace, tmp_path, capsys):
    (tmp_path / "k.cpp").write_text("""#include <array>
        #include <stdio.h>
        #define LANES 2
        template <int N> struct Row { std::array<short, N> at; short& operator[](int i) { return at[i]; } };
        void f(Row<8>& row, int grid[4][8]) {
        #pragma HLS INTERFACE m_axi port=grid
        #pragma HLS ARRAY_PARTITION variable=grid dim=2 complete
        #pragma HLS array_partition variable = row type = block factor = LANES * 2
          outer: for (int i = 0; i < 4; i++) {
        #pragma HLS PIPELINE II=1
            inner: for (int j = 0; j < 8; j++) grid[i][j] += row.at.at(j);
          }
        #pragma unroll 4
          for (int i = 0; i < 8; i++) row[i] *= 3;
        #if 0
        #pragma HLS DATAFLOW
        #endif
        }
        int main() { auto* row = new Row<8>(); int grid[4][8] = {}; f(*row, grid); delete row; }""")
    program = trace(resolve_kernel(["k.cpp"], "f", directory=tmp_path), inline=True).replay().program
    assert {each.name: each.value for each in program.defaults} == {
        "pipelining": "true",
        "unroll.inner": "8",
        "unroll.line14": "4",
        "banks.grid": "8",
        "bank_map.grid": "cyclic",
        "banks.row": "4",
        "bank_map.row": "block",
    }
    assert capsys.readouterr().err == "pqdse: warning: k.cpp:6: #pragma HLS interface is ignored\n"


def test_a_trace_follows_files_of_flags_objects_variables_and_new_headers(trace, tmp_path, monkeypatch):
    def write_object(value):
        (tmp_path / "o.c").write_text(f"int other(void) {{ return {value}; }}")
        subprocess.run([compiler.clang(), "-c", "o.c"], cwd=tmp_path, check=True)

    (tmp_path / "include").mkdir()
    (tmp_path / "include/k.h").write_text("#define HEADER 1")
    (tmp_path / "flags").write_text("-Iinclude -DFLAG=10 o.o")
    (tmp_path / "k.c").write_text("""#include <stdlib.h>
        #include "k.h"
        int other(void);
        int f(int x) { return x + HEADER + FLAG; }
        int main(void) { f(other() + (getenv("MORE") ? 1000 : 0)); }""")
    write_object(100)
    kernel = resolve_kernel(["k.c"], "f", "@flags", directory=tmp_path)
    assert trace(kernel).result == 111
    (tmp_path / "k.h").write_text("#define HEADER 2")
    assert trace(kernel).result == 112
    (tmp_path / "flags").write_text("-Iinclude -DFLAG=20 o.o")
    assert trace(kernel).result == 122
    write_object(200)
    assert trace(kernel).result == 222
    monkeypatch.setenv("MORE", "")
    assert trace(kernel).result == 1222


def test_inspect_shows_sizes_and_assumptions(cli, c_kernel):
    code = "void f(int *a, int n) { while (n--) a[n]++; } int main(void) { int a[9] = {0}; f(a, 4); }"
    arguments = ("inspect", "k.c", "--top", "f", "--json", "--sizes")
    folder = c_kernel(code).directory
    tables = json.loads(cli(*arguments, "a=24", cwd=folder).stdout)
    assert (tables["arrays"][0]["bytes"], tables["arrays"][0]["size_from"]) == (24, "user")
    assert tables["assumptions"][0]["assumption"] == "accesses stay within 24 bytes of a"
    for sizes, message in {"a=8": "reaches 16", "b=8": "Choose from: a", "a=-1": "not a name and"}.items():
        with pytest.raises(InputError, match=message):
            pqdse.inspect(folder / "k.c", top="f", sizes=sizes)


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = 0; i < n; i++) p[i & 63] += i; n = p[1];",
        "p[0] = n; n = p[0] * p[1];",
        "for (int i = 0; i < 3; i++) p[i] = n + i; for (int i = 0; i < 4; i++) n ^= p[i];",
        "for (int i = 0; i < n; i++) p[i & 63] = i; n *= p[n + 1 & 63];",
    ],
)
def test_a_read_of_a_heap_block_that_is_not_set_is_refused(trace, body):
    code = f"int f(int n) {{ int *p = malloc(256);\n{body}\nfree(p); return n; }} int main(void) {{ f(5); }}"
    with pytest.raises(InputError, match=r"k\.c:3: 'p' is read before anything sets it.*calloc"):
        trace(code, inline=True)


@pytest.mark.parametrize(
    "body", ["s[x & 3] = x; return x + 1;", "s[x & 3]++; return 0;", "return s[x & 3] + x;"]
)
def test_a_static_inside_the_kernel_is_never_the_callers(trace, body):
    traced = trace(f"int f(int x) {{ static int s[4]; {body} }} int main(void) {{ f(2); }}", inline=True)
    assert not traced.program.windows


@pytest.mark.parametrize(("body", "built"), [("*port = i + 1", False), ("port[i] = 0", True)])
def test_banks_serve_a_volatile_array_only_if_it_is_just_wiped(c_kernel, body, built):
    source = c_kernel(f"""
        void f(volatile int port[8]) {{ for (int i = 0; i < 8; i++) {body}; }}
        int main(void) {{ int port[8]; f(port); }}""").sources[0]
    rows = pqdse.evaluate(
        source, [{"schedule": "static", "memory": kind} for kind in ("dma", "shared")], top="f"
    )
    assert list(rows["status"]) == ["simulated" if built else "failed", "simulated"]
    assert built or "Set memory.port=shared or cache" in rows["reason"][0]


def test_the_kernel_may_point_the_callers_pointers_into_one_array(trace):
    traced = trace(
        """
        uint8_t buffer[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *next;
        int f(const char *text, const char **rest) {
          if (!next || next == buffer + 8) next = buffer;
          *rest = text + (*text == '-');
          return *next++;
        }
        int main(void) {
          const char *text = "-1", *rest;
          int first = f(text, &rest);
          next = buffer + 7;
          if (first != 1 || f(text, &rest) != 8 || f(text, &rest) != 1) return 1;
          return next != buffer + 1 || rest != text + 1;
        }""",
        inline=True,
    )
    assert (traced.trace.failed_check, traced.program.obstacles) == ("", [])
    assert "next points into buffer" in [each.text for each in traced.program.assumptions]
