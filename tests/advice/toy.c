/* Two operations of a toy scheme. They share a static permutation, which one of them calls on longer inputs.
 */
#include <stdint.h>
#include <stdio.h>

static uint32_t counter = 1;

int randombytes(uint8_t* out, size_t length) {
  for (size_t i = 0; i < length; i++) out[i] = (uint8_t)((counter = counter * 1664525 + 1013904223) >> 24);
  return 0;
}

static void permute(uint32_t state[4]) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
  for (uint32_t round = 0; round < 40; round++) {
    a += b ^ round, d ^= a, d = d << 7 | d >> 25;
    c += d, b ^= c, b = b << 13 | b >> 19;
  }
  state[0] = a, state[1] = b, state[2] = c, state[3] = d;
}

uint32_t digest(const uint32_t* words, uint32_t count) {
  uint32_t state[4] = {1, 2, 3, 4};
  for (uint32_t i = 0; i < count; i++) {
    state[0] ^= words[i];
    permute(state);
  }
  return state[0];
}

void scale(uint32_t* words, uint32_t factor) {
  for (int i = 0; i < 64; i++) words[i] = (words[i] & 0xfff) * (factor & 0xfff) % 3329;
}

uint32_t count_small(const uint32_t* words, uint32_t* small) {
  uint32_t found = 0;
  for (int i = 0; i < 64; i++) {
    if (words[i] < 1000) small[found++ & 63] = words[i];
  }
  return found;
}

uint32_t seal(uint32_t* words) {
  uint8_t salt[2];
  randombytes(salt, sizeof salt);
  scale(words, salt[0] | 1);
  return digest(words, 32) ^ digest(words + 32, 4) ^ salt[1];
}

uint32_t unseal(uint32_t* words) {
  uint32_t small[64] = {0};
  scale(words, 17);
  const uint32_t found = count_small(words, small);
  return digest(small, 16) + found;
}

int main(void) {
  static uint32_t words[64];
  for (uint32_t i = 0; i < 64; i++) words[i] = i * i * 77;
  const uint32_t outside = digest(words, 64), sealed = seal(words);
  printf("%x %x %x\n", outside, sealed, unseal(words));
}
