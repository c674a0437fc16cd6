// Kernels whose callees are built once.
#include <stdint.h>

#ifndef INLINED
#define INLINED
#endif

static inline INLINED uint16_t stir(uint16_t* to, const uint16_t* from, int count) {
  uint16_t sum = 1;
stirring:
  for (int i = 0; i < count; i++) {
    if (from[i] == 77) return i;
    sum += to[i] = (uint32_t)from[i] * sum % 3329 ^ (uint32_t)to[i] * from[i];
  }
  return sum;
}

static inline INLINED uint16_t twice(uint16_t* data, uint16_t key) {
  uint16_t copy[64];
  for (int i = 0; i < 64; i++) copy[i] = (uint32_t)data[i] * key % 7681;
  const uint16_t first = stir(data, copy, 64);
  return stir(copy, data, key & 63) - first * (uint32_t)key;
}

uint16_t nested(uint16_t a[64], uint16_t b[64], uint16_t key) {
  uint16_t found = twice(a, key);
rounds:
  for (int round = 0; round < 4; round++) {
    if (found >> round & 1) found += twice(b, round + key);
  }
  const uint16_t kept = stir(a, b, 40);
  return (found & 2 ? stir(b, a, 9) : twice(b, kept)) + kept * (uint32_t)found;
}

int main(void) {
  static uint16_t a[64], b[64];
  for (int call = 0; call < 6; call++) {
    for (int i = 0; i < 64; i++) b[i] += a[i] += 31 * i + call;
    b[20] = call & 1 ? 77 : 78;
    nested(a, b, 12345 * call + 5);
  }
}
