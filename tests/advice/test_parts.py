"""Kernels that are parts of a workload: their sampled traces, joint kernels, statics and handles."""

from pathlib import Path

import numpy as np
import pytest

import pqdse
from pqdse.explore.models import open_model
from pqdse.explore.study import load_study
from pqdse.host.functions import source_functions
from pqdse.program.kernel import Workload
from pqdse.system.namespaces import short_names
from pqdse.system.workloads import call_shares

TOY = str(Path(__file__).with_name("toy.c"))
SHARED = {"schedule": "static", "memory": "shared", "pipelining": True}
HANDLES = """
#include <stdlib.h>
typedef struct { unsigned *words; } Handle;
static unsigned table[64];
static void stir(Handle *state, const unsigned char *in, unsigned n) {
  unsigned char copy[n];
  for (unsigned i = 0; i < n; i++) copy[n - 1 - i] = in[i];
  for (unsigned i = 0; i < n; i++) state->words[i % 8] = state->words[i % 8] * 3 + table[copy[i] % 64];
}
void blend(const unsigned char *in, unsigned *out) {
  for (int i = 0; i < 50; i++) out[i % 8] ^= in[i] * in[i];
}
void swap(Handle *one, Handle *other) { Handle kept = *one; *one = *other; *other = kept; }
unsigned job(Handle *state, const unsigned char *in) {
  Handle spare = *state;
  swap(state, &spare);
  stir(state, in, 200), blend(in, state->words), stir(state, in, 90);
  return state->words[3];
}
int main(int argc, char **argv) {
  static unsigned char in[200];
  for (int i = 0; i < 200; i++) in[i] = i * 7 + argc, table[i % 64] = i * argc;
  for (int i = 0; i < 100; i++) {  // until the allocator reuses a block, by an atomic swap
    void *volatile block = malloc(200);
    free(block);
  }
  Handle state = {calloc(8, 4)};
  return job(&state, in) % 2 == 2 || !argv;
}
"""


def study(kernels, source=TOY, tops=("seal", "unseal"), **more):
    workloads = [{"name": top, "top": top, "sources": [str(source)]} for top in tops]
    return {"soc": "ibex", "workloads": workloads, "kernels": kernels, "space": SHARED, **more}


def test_a_sample_weighs_each_operations_own_calls():
    kernel = load_study(study({"digest": {"within": ["seal", "unseal"]}})).kernels["digest"]
    trace = open_model("embedded", kernel, soc="ibex").trace
    counts = [call.arguments[1] for call in trace.invocations]
    assert counts == [32, 4, 16]
    assert [np.dot(call_shares(trace, each), counts) for each in (0, 1)] == [18, 16]
    # main's own call of 64 words is in no operation, but the hardware must take it.
    assert trace.program.arrays[0].bytes == 256


def test_calls_of_one_kind_are_traced_once():
    kernel = load_study(study({"permute": {"within": ["seal", "unseal"]}})).kernels["permute"]
    trace = open_model("embedded", kernel, soc="ibex").trace
    assert [call.shares for call in trace.invocations] == [[1, 1]]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"top": ["digest", "scale"], "sources": [TOY]}, "need `within`"),
        ({"top": "digest", "within": ["sael"]}, "Did you mean 'seal'"),
        ({"top": "digest", "within": ["seal"], "sources": [TOY]}, "Give it no sources"),
        ({"top": ["digest", "scael"], "within": ["seal"]}, "Did you mean 'scale'"),
        ({"top": "digest", "within": ["seal"], "core": {"cycles": 1, "area": "big"}}, "'big' is not"),
    ],
)
def test_a_faulty_part_is_named(entry, message):
    with pytest.raises(pqdse.InputError, match=message):
        load_study(study({"mine": entry}))


def test_a_header_that_two_files_compile_differently_gives_namesakes(tmp_path):
    (tmp_path / "both.h").write_text(
        "static int inner(int x) { return x % Q; }\n"
        "static int outer(int x) { return inner(x) + 1; }\n"
        "static int same(int x) { return x + 2; }\n"
    )
    for name, modulus in (("a", 3), ("b", 5)):
        text = f'#define Q {modulus}\n#include "both.h"\nint {name}(int x) {{ return outer(same(x)); }}\n'
        (tmp_path / f"{name}.c").write_text(text)
    functions = source_functions(Workload("w", (tmp_path / "a.c", tmp_path / "b.c"), "a", tmp_path, ()))
    assert {name for name, each in functions.items() if each.has_namesake} == {"inner", "outer"}


def test_only_a_long_common_prefix_is_left_out_of_a_name():
    names = [f"LIB_KEM_768_{word}" for word in ("ntt", "poly_add", "poly_sub", "enc", "dec")]
    short = short_names([*names, *(f"shake_{n}x" for n in "abcde")])
    assert (short["LIB_KEM_768_poly_add"], short["shake_ax"]) == ("poly_add", "shake_ax")


@pytest.fixture
def handles(tmp_path):
    (tmp_path / "handles.c").write_text(HANDLES)
    return lambda kernels: pqdse.run(
        study(kernels, tmp_path / "handles.c", ["job"]), tmp_path / "out", report=False
    )


def test_a_kernel_may_not_change_a_handle(handles):
    with pytest.raises(pqdse.InputError, match=r"'one' holds a pointer, in the member words,"):
        handles({"swap": {"within": "job"}})


@pytest.mark.slow
def test_statics_handles_and_variable_arrays_work_in_a_joint_kernel(handles):
    (row,) = pqdse.confirm_rtl(
        handles({"both": {"top": ["stir", "blend"], "within": "job"}}).folder
    ).itertuples()
    assert row.outputs_match, row.reason
    assert row.rtl_cycles < row.baseline_cycles / 2
    assert abs(row.cycles_error) < 0.03
