// Kernels for `memory: shared`.
#include <stdint.h>

void add(int16_t r[64], const int16_t a[64], const int16_t b[64]) {
  for (int i = 0; i < 64; i++) r[i] = (int16_t)(a[i] + b[i]);
}

// Three bytes from each two coefficients, so most requests straddle two banks.
void pack(uint8_t out[96], const int16_t in[64]) {
  for (int i = 0; i < 32; i++) {
    out[3 * i + 2] = (uint8_t)(in[2 * i + 1] >> 4);
    out[3 * i] = (uint8_t)in[2 * i];
    out[3 * i + 1] = (uint8_t)((in[2 * i] >> 8 & 15) | in[2 * i + 1] << 4);
  }
}

// Each lane needs the store of the lane before.
void running_sum(uint16_t* a, int n) {
  for (int i = 1; i < n; i++) a[i] = (uint16_t)(a[i] + a[i - 1]);
}

void invert(uint8_t* to, const uint8_t* from, int n) {
  for (int i = 0; i < n; i++) to[i] = (uint8_t)~from[i];
}

// Each lane's load decides whether the next runs, and nothing says how long the arrays are.
void copy_until_zero(uint8_t* to, const uint8_t* from) {
  for (int i = 0; from[i]; i++) to[i] = from[i];
}

#define FOUR(x) (x) * (x) * 77, ((x) + 1) * 91, ((x) + 2) * 53 ^ 0x5a5, ((x) + 3) * 29
#define SIXTEEN(x) FOUR(x), FOUR((x) + 4), FOUR((x) + 8), FOUR((x) + 12)
#define SIXTY_FOUR(x) SIXTEEN(x), SIXTEEN((x) + 16), SIXTEEN((x) + 32), SIXTEEN((x) + 48)
static const uint32_t table[128] = {SIXTY_FOUR(0), SIXTY_FOUR(64)};

// A large local, a large table and a small local. One access chooses between a local and the caller's array.
uint32_t shuffle(const uint32_t key[128], int own) {
  uint32_t large[128];
  uint8_t small[32];
  for (int i = 0; i < 32; i++) small[i] = (uint8_t)key[i];
  for (int i = 0; i < 128; i++) large[i] = table[key[i] & 127] + small[key[i] >> 7 & 31];
  uint32_t sum = 0;
  for (int i = 0; i < 128; i++) sum = sum * 3 + ((own ^ i) & 1 ? large : key)[(i + own) & 127];
  return sum;
}

uint32_t remember(uint32_t value) {
  static uint32_t seen[128] = {1, 2, 3};
  return seen[value & 127] += seen[(value >> 7) & 127] + value;
}

uint8_t odd[3];
int16_t left[64], right[64];
void add_to_globals(int16_t r[64], const int16_t a[64]) {
  for (int i = 0; i < 64; i++) r[i] = (int16_t)(a[i] + left[i] + right[i] + odd[0]);
}

int main(void) {
  static int16_t r[64], a[64], b[64];
  static uint8_t bytes[96], text[40] = "in place, with the host's addresses";
  static uint16_t sums[40];
  static uint32_t key[128];
  for (int i = 0; i < 128; i++) key[i] = 2654435761u * (uint32_t)i >> 9;
  for (int i = 0; i < 64; i++)
    a[i] = (int16_t)key[i], b[i] = (int16_t)key[64 + i], sums[i % 40] = (uint16_t)i;
  add(r, a, b);
  left[1] = right[2] = odd[0] = 1;
  add_to_globals(r, r);
  pack(bytes, r);
  running_sum(sums, 37);
  copy_until_zero(bytes, text);
  invert((uint8_t*)sums, bytes, 77);
  shuffle(key, 5);
  remember(remember(130));
}
