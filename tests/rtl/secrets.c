// Kernels that keep a secret in every kind of storage that a block has.
#include <stdint.h>

static const uint8_t table[64] = {7,   33,  91, 4,   250, 18,  77, 3,   129, 60,  11, 201, 95, 42,  171, 8,
                                  66,  230, 15, 112, 39,  184, 27, 99,  5,   143, 58, 21,  87, 160, 9,   52,
                                  217, 36,  73, 124, 1,   198, 45, 83,  14,  239, 68, 107, 30, 155, 24,  93,
                                  2,   176, 49, 81,  12,  211, 63, 118, 35,  147, 20, 90,  6,  133, 55,  244};

// A scalar, a result, a table, a local RAM, a tiny array, and words that are read, or written, by a secret.
uint32_t blend(uint64_t state[24], uint8_t marks[96], const uint8_t key[8], uint32_t pin) {
  uint16_t scratch[40];
  for (int i = 0; i < 40; i++) scratch[i] = (uint16_t)(table[key[i % 8] % 64] * i + (pin >> i % 16));
  uint32_t sum = pin;
  for (int i = 0; i < 20; i++) {
    sum = sum * 5 + scratch[(sum + i) % 32];
    state[i] = (state[i] << 7 | state[i] >> 57) ^ sum;
  }
  marks[sum % 64] = (uint8_t)sum;
  return sum;
}

uint32_t ratchet(uint32_t pin) {
  static uint32_t chain[4] = {1, 2, 3, 4};
  for (int i = 0; i < 24; i++) chain[i % 4] = chain[(i + 1) % 4] * 33 + pin;
  return chain[0];
}

int main(void) {
  static uint64_t state[24] = {5, 6, 7};
  static uint8_t marks[96], key[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  return (blend(state, marks, key, 2718) ^ ratchet(2818)) == 0;
}
