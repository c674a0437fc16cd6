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

static void permute(uint32_t s[9], int rounds) {
  uint32_t a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
mixing:
  for (int round = 0; round < rounds; round++) {
    a += h ^ round, b ^= a >> 3 | a << 29, c += b & g, d ^= c >> 7 | c << 25;
    e += d | b, f ^= e >> 9 | e << 23, g += f & d, h ^= g >> 5 | g << 27;
  }
  s[0] = a, s[1] = b, s[2] = c, s[3] = d, s[4] = e, s[5] = f, s[6] = g, s[7] = h;
}

void sponge(uint16_t a[64], const uint16_t b[64], uint16_t key) {
  uint32_t state[9];
  for (int i = 0; i < 9; i++) state[i] = key;
  for (int block = 0; block < 64; block += 8) {
    for (int i = 0; i < 8; i++) state[b[block + i] & 7] ^= a[block + i];
    permute(state, 1 + (state[8]++ & 7));
  }
  for (int i = 0; i < 64; i++) {
    if (i % 16 == 0) permute(state, 1 + (key & 3));
    a[i] = state[(i + key) & 7];
  }
}

int main(void) {
  static uint16_t a[64], b[64];
  for (int call = 0; call < 6; call++) {
    for (int i = 0; i < 64; i++) b[i] += a[i] += 31 * i + call;
    b[20] = call & 1 ? 77 : 78;
    nested(a, b, 12345 * call + 5);
    sponge(a, b, 321 * call);
  }
}
