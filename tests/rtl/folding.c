// Kernels whose operators can be shared, or whose rounds can be rolled up.
#include <stdint.h>

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))

// Two rounds an iteration, on different pairs of words.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and a label
#define MIX(a, b) a += b, b = ROTATE(b, 5) ^ a, a += ROTATE(b, 9), b += a >> 3, b = ROTATE(b, 13) ^ a, a += b
#define DOUBLE_ROUND MIX(p, q), MIX(r, s), MIX(t, u), MIX(p, s), MIX(r, u), MIX(t, q)
#define PERMUTE(label, count)                                                                  \
  uint32_t p = words[0], q = words[1], r = words[2], s = words[3], t = words[4], u = words[5]; \
  label for (int round = 0; round < (count); round++) DOUBLE_ROUND;                            \
  words[0] = p, words[1] = q, words[2] = r, words[3] = s, words[4] = t, words[5] = u
// NOLINTEND(bugprone-macro-parentheses)

void permute(uint32_t words[6]) { PERMUTE(, 5); }
void permute_some(uint32_t words[6], uint8_t count) { PERMUTE(, count & 7); }
void permute_labelled(uint32_t words[6]) { PERMUTE(rounds:, 5); }

// Sixteen rounds with a constant each. The message's schedule is written apart from them, four words at a
// time.
#define ROUND(word, constant)                                                            \
  next = (ROTATE(a, 7) ^ (b & c)) + d + (word) + (constant), d = c, c = b + next, b = a, \
  a = next + ROTATE(b, 3)
#define ROUNDS(k) ROUND(w0, k), ROUND(w1, 3 * (k)), ROUND(w2, 7 * (k)), ROUND(w3, 11 * (k))
#define EXPAND \
  w0 += ROTATE(w3, 1) + w1, w1 += ROTATE(w0, 1) + w2, w2 += ROTATE(w1, 1) + w3, w3 += ROTATE(w2, 1) + w0

void compress(uint32_t state[4], const uint32_t message[4]) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], next;
  uint32_t w0 = message[0], w1 = message[1], w2 = message[2], w3 = message[3];
  ROUNDS(0x1234567U), EXPAND, ROUNDS(0x89abcdfU), EXPAND, ROUNDS(0x2468aceU), EXPAND, ROUNDS(0x1357913U);
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

static int16_t reduced_product(int16_t a, int16_t b) {
  const int32_t product = a * b;
  return (int16_t)((product - (int16_t)(product * -7679) * 7681) >> 16);
}

void one_product(int16_t a[16], const int16_t b[16]) {
  for (int i = 0; i < 16; i++) a[i] = reduced_product(a[i], b[i]);
}

void three_loops(int16_t a[16], const int16_t b[16], int16_t c[16]) {
  for (int i = 0; i < 16; i++) a[i] = reduced_product(a[i], b[i]);
  for (int i = 0; i < 16; i++) c[i] = reduced_product(c[i], a[15 - i]);
  for (int i = 0; i < 16; i++) a[i] = reduced_product(c[i ^ 3], b[i]);
}

void complex_products(int16_t out[16], const int16_t a[16], const int16_t b[16]) {
  for (int i = 0; i < 16; i += 2) {
    const int16_t p = a[i], q = a[i + 1], r = b[i], s = b[i + 1];
    out[i] = (int16_t)(reduced_product(p, r) - reduced_product(q, s));
    out[i + 1] = (int16_t)(reduced_product(p, s) + reduced_product(q, r));
  }
}

// One loop divides a product, and the other multiplies a quotient. Sharing both would close a loop of logic.
void crossed(uint8_t a[8], uint8_t b[8]) {
  for (int i = 0; i < 8; i++) a[i] = (uint8_t)(a[i] * b[i]) / (b[i] | 1);
  for (int i = 0; i < 8; i++) b[i] = (uint8_t)(b[i] / (a[i] | 1)) * a[i];
}

void two_shifts(uint64_t a[8], const uint8_t places[8]) {
  for (int i = 0; i < 8; i++) a[i] >>= places[i] & 63;
  for (int i = 0; i < 8; i++) a[i] = (a[i] ^ 0x5555555555555555) >> (places[7 - i] & 63);
}

// Its inner loop shrinks to one iteration.
void transform(uint16_t a[64]) {
  for (int half = 32; half > 0; half >>= 1) {
    for (int start = 0; start < 64; start += 2 * half) {
      for (int i = start; i < start + half; i++) {
        const uint16_t odd = a[i + half] + start;
        a[i + half] = a[i] - odd;
        a[i] += odd;
      }
    }
  }
}

void rows(uint16_t a[64]) {
  for (int row = 0; row < 4; row++) {
    for (int i = 0; i < 14; i++) a[16 * row + i] += row;
  }
}

int main(void) {
  static uint32_t words[6] = {1, 2, 3, 4, 5, 6}, message[4] = {7, 8, 9, 10};
  static int16_t a[16], b[16], c[16];
  static uint8_t bytes[8], more[8];
  static uint64_t wide[8];
  for (int i = 0; i < 16; i++)
    a[i] = (int16_t)(i * 4999), b[i] = (int16_t)(i * -3571), c[i] = (int16_t)(i * 977);
  for (int i = 0; i < 8; i++) bytes[i] = 37 * i, more[i] = 5 * i + 2, wide[i] = 0x123456789abcdefU * i;
  static uint16_t halves[64] = {1, 2, 3};
  transform(halves);
  rows(halves);
  permute(words);
  permute_some(words, 3);
  permute_labelled(words);
  compress(words, message);
  one_product(a, b);
  three_loops(a, b, c);
  complex_products(c, a, b);
  crossed(bytes, more);
  two_shifts(wide, more);
}
