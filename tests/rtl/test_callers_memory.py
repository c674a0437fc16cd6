"""Pointers, counts and statics that a kernel shares with its caller, or seems to, in RTL."""

import pytest

import pqdse

pytestmark = pytest.mark.slow

LIBRARY = """
#include <stddef.h>
#include <stdint.h>
#include <string.h>
uint8_t buffer[16], *next;
uint32_t take(const uint8_t *text, const uint8_t **rest, unsigned step) {
  static uint32_t history[4];
  uint32_t word;
  memcpy(&word, text, 4);
  if (!next || next + step > buffer + 16) next = buffer;
  *rest = text + (word & 3);
  history[word & 3] = word;
  next += step;
  return word + next[-1];
}
uint32_t take_pair(const uint8_t *text) { const uint8_t *rest; return take(text, &rest, 2) + *rest; }
"""
CALLER = """
#include <stdint.h>
extern uint8_t buffer[16];
uint32_t take_pair(const uint8_t *text);
int main(void) {
  static const uint8_t text[] = "unaligned words";
  for (int i = 0; i < 10; i++) buffer[i] = take_pair(text + i);
}
"""


def test_pointers_are_left_for_the_caller_and_another_constant_is_an_error(tmp_path):
    sources = [tmp_path / "library.c", tmp_path / "main.c"]
    for source, text in zip(sources, (LIBRARY, CALLER), strict=True):
        source.write_text(text)
    spec = pqdse.export_point(sources, tmp_path / "out", top="take", verify=True, calls=50)
    found = spec["verification"]
    assert (found["outputs_match"], found["random_calls"]) == (True, 50)
    assert found["refused_calls"] > 0
    assert "history" not in [each["name"] for each in spec["windows"]]


def test_a_random_call_that_leaves_a_variable_unset_is_dropped(tmp_path):
    (source := tmp_path / "k.c").write_text("""
        void f(int a[8], int kind) {
          int length;
          switch (kind) { case 1: length = 4; break; case 2: length = 8; }
          for (int i = 0; i < length; i++) a[i] ^= kind + i;
        }
        int read(int *a) { return *a; }  /* which the simulator must not take for the C library's */
        int main(void) { int a[8] = {0}; f(a, 2); return read(a) != 2; }""")
    found = pqdse.export_point(source, tmp_path / "out", top="f", verify=True, calls=50)["verification"]
    assert (found["outputs_match"], found["refused_calls"]) == (True, 0)


PACKER = """
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
struct sponge { uint32_t rounds, unused, *lanes; };
struct { size_t length; uint32_t after; } kept = {3, 77};
uint32_t lanes[4];
__attribute__((noinline)) void stir(const struct sponge *s, size_t *length) {
  uint32_t x = *length;
  for (long i = 0; i < 600; i++) x = (x << 5 | x >> 27) ^ (x >> 3) ^ s->rounds ^ (uint32_t)i;
  s->lanes[x & 3] = x;
  *length += x >> 28;
}
void job(void) { stir(&(struct sponge){9, 0, lanes}, &kept.length); }
int main(void) { job(); printf("%zu %u\\n", kept.length, kept.after); }
"""
STUDY = """
name: packer
soc: ibex
space: {pipelining: true}
kernels: {stir: {sources: [job.c], top: stir}}
workloads: [{name: job, sources: [job.c], top: job, kernels: [stir]}]
"""


def test_a_32_bit_host_shares_a_count_and_a_pointer(tmp_path):
    (tmp_path / "job.c").write_text(PACKER)
    (tmp_path / "study.yaml").write_text(STUDY)
    pqdse.run(tmp_path / "study.yaml", out=tmp_path / "run")
    (row,) = pqdse.confirm_rtl(tmp_path / "run").to_dict("records")
    assert row["outputs_match"]
    assert row["rtl_cycles"] < row["baseline_cycles"] / 2


def test_a_null_pointer_that_an_assertion_refuses_is_no_fault_of_the_hardware(tmp_path):
    (source := tmp_path / "k.c").write_text("""
        #include <stdlib.h>
        int f(const int a[8]) {
          if (!a) abort();
          int sum = 0;
          for (int i = 0; i < 8; i++) sum ^= a[i];
          return sum;
        }
        int main(void) { static int a[8] = {1, 1}; return f(a); }""")
    found = pqdse.export_point(source, tmp_path / "out", {"memory": "dma"}, top="f", verify=True)[
        "verification"
    ]
    assert (found["outputs_match"], found["random_calls"]) == (True, 200)
    assert found["refused_calls"] > 0
