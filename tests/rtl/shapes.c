// Kernels of many shapes. Each test names one as the top function.
#include <stdint.h>
#include <string.h>

static const uint8_t sbox[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};

void matrix(int32_t c[5][5], const int16_t a[5][7], const int16_t b[7][5]) {
  for (int i = 0; i < 5; i++)
    for (int j = 0; j < 5; j++) {
      int32_t sum = 0;
      for (int k = 0; k < 7; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum % 3329;
    }
}

// Consecutive iterations may update the same bin.
void histogram(uint16_t bins[16], const uint8_t* data, int count) {
  for (int i = 0; i < count; i++) bins[sbox[data[i] & 15]]++;
}

int reject(uint16_t* kept, const uint8_t* bytes, int wanted) {
  int found = 0;
  for (int at = 0; at < 60 && found < wanted; at += 2) {
    uint16_t value;
    memcpy(&value, bytes + at, 2);
    if ((value & 0x3fff) < 12289) kept[found++] = value & 0x3fff;
  }
  return found;
}

uint32_t gcd(uint32_t a, uint32_t b) {
  while (b) {
    uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

// Unrolled completely, the inner loops leave `state` and `next` in registers.
void rounds(uint32_t* words) {
  uint32_t state[4], next[4];
  for (int i = 0; i < 4; i++) state[i] = words[i];
round:
  for (int r = 0; r < 9; r++) {
  mix:
    for (int i = 0; i < 4; i++) next[i] = state[i] + (state[(i + 1) & 3] << 7 | state[(i + 1) & 3] >> 25);
    for (int i = 0; i < 4; i++) state[i] = next[(i + 2) & 3] ^ next[i] >> 3 ^ r;
  }
  for (int i = 0; i < 4; i++) words[i] = state[i] * 3;
}

void prefix(uint32_t* a) {
  for (int i = 3; i < 29; i++) a[i] += a[i - 3] * a[i - 3];
}

void scale(uint32_t* a, uint32_t factor) {
  for (int i = 0; i < 32; i++) a[i] *= factor;
}

void swap_buffers(int32_t* a, int32_t* b, int passes) {
  for (int pass = 0; pass < passes; pass++) {
    for (int32_t *from = a + 10, *to = b; from > a;) switch (*--from & 3) {
        case 0:
          *to++ = *from / 7;
          break;
        case 1:
          *to++ = -*from;
          break;
        case 2:
          *to++ = *from >> (pass + 1);
          break;
        default:
          *to++ = 5;
      }
    int32_t* other = a;
    a = b;
    b = other;
  }
}

uint64_t wide(const uint64_t* a, int64_t divisor) {
  unsigned __int128 sum = 0;
  for (int i = 0; i < 5; i++) sum += (unsigned __int128)a[i] * a[i + 1];
  return (uint64_t)(sum >> 61) + (int16_t)a[0] / (int16_t)divisor;
}

void clear_least(int8_t* a, int count) {
  int8_t* least = NULL;
  for (int i = 0; i < count; i++)
    if (!least || a[i] < *least) least = a + i;
  if (least) *least = 0;
}

float halve(float x) { return x * 0.5f; }

static union {
  uint8_t bytes[256];
  uint16_t halves[128];
  uint32_t words[64];
  uint64_t longs[32];
} x, y, z;

int main(void) {
  uint32_t seed = 1;
  for (int call = 0; call < 3; call++) {
    for (int i = 0; i < 256; i++) {
      x.bytes[i] = (seed = seed * 1664525 + 1013904223) >> 24;
      y.bytes[i] = (seed = seed * 1664525 + 1013904223) >> 24;
    }
    for (int i = 0; i < 35; i++) x.halves[i] = (int16_t)x.halves[i] / 4;
    matrix((void*)z.words, (void*)x.halves, (void*)y.halves);
    histogram(z.halves, y.bytes, 17 * call);
    reject(z.halves, y.bytes, 9 + 20 * call);
    gcd(y.words[1] / 64 * 6, y.words[2] / 64 * 9);
    rounds(y.words);
    prefix(x.words);
    scale(x.words, seed);
    swap_buffers((void*)x.words, (void*)y.words, call + 1);
    wide(y.longs + 8, 5 * call - 7);
    clear_least((void*)y.bytes, 6 * call);
    halve(call);
  }
  return 0;
}
