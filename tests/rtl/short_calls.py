"""A job that is nothing but nine short calls, so that the driver's time shows."""

# `stir` has no data port and keeps a static in the block. `blend` reads a global that the program sets.
KERNELS = """
#include <stdint.h>
uint32_t key[4];
uint32_t stir(uint32_t x) {
  static uint32_t calls;
  x += ++calls;
  for (int round = 0; round < 400; round++) x = (x << 5 | x >> 27) ^ (x >> 3) ^ (x << 9) ^ round;
  return x;
}
void blend(uint32_t out[64], const uint32_t in[64]) {
  for (int i = 0; i < 64; i++) {
    uint32_t x = in[i] ^ key[i & 3];
#pragma unroll
    for (int round = 0; round < 12; round++) x = (x << 7 | x >> 25) ^ (x >> 2) ^ (x << 11);
    out[i] = x;
  }
}
void reverse(uint32_t words[64]) {
  for (int i = 0; i < 64; i++) {
    uint32_t x = words[i], y = 0;
#pragma unroll
    for (int bit = 0; bit < 32; bit++) y |= (x >> bit & 1) << (31 - bit);
    words[i] = y;
  }
}
"""
MAIN = """
#include <stdint.h>
#include <stdio.h>
extern uint32_t key[4];
uint32_t stir(uint32_t x);
void blend(uint32_t out[64], const uint32_t in[64]);
void reverse(uint32_t words[64]);
uint32_t plain[64], mixed[64], *last;
uint32_t job(uint32_t seed) {
  for (int pass = 0; pass < 3; pass++) {
    key[pass] = seed = stir(seed);
    blend(mixed, plain);
    reverse(last = mixed);
  }
  return seed;
}
int main(void) {
  for (int i = 0; i < 64; i++) plain[i] = 2654435761u * i;
  printf("%u\\n", job(job(7)));
}
"""
STUDY = """
name: small
soc: SOC
space: {memory: shared, pipelining: true, clock_ns: CLOCK}
kernels:
  stir: {sources: [kernels.c, main.c], top: stir}
  blend: {sources: [kernels.c, main.c], top: blend}
  reverse: {sources: [kernels.c, main.c], top: reverse, space: {memory: MEMORY}}
workloads:
  - {name: job, sources: [kernels.c, main.c], top: job, kernels: [stir, blend, reverse]}
"""


def write_study(folder, *, soc="ibex", clock_ns=10, last_memory="shared", changed=()):
    study = STUDY.replace("CLOCK", str(clock_ns)).replace("SOC", soc).replace("MEMORY", last_memory)
    for name, text in ({"kernels.c": KERNELS, "main.c": MAIN, "study.yaml": study} | dict(changed)).items():
        (folder / name).write_text(text)
    return folder / "study.yaml"
