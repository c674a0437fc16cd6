// Small kernels to mask. The secret is always called `key`.
#include <stdint.h>

#define Q 3329

// Each bit's gadget feeds itself in the next round.
void rounds(uint8_t key[3]) {
  uint8_t a = key[0], b = key[1], c = key[2];
  for (uint8_t round = 0; round < 5; round++) {
    const uint8_t x = a ^ (~b & c), y = b ^ (~c & a), z = c ^ (~a & b);
    a = x ^ round;
    b = y;
    c = z;
  }
  key[0] = a, key[1] = b, key[2] = c;
}

// No bit's does.
void ring(uint8_t key[2]) {
  uint8_t a = key[0], b = key[1];
  for (int round = 0; round < 5; round++) {
    const uint8_t x = (a << 1 | a >> 7) ^ ((b << 2 | b >> 6) & (a << 3 | a >> 5));
    b = (b << 1 | b >> 7) ^ ((a << 2 | a >> 6) & (b << 3 | b >> 5));
    a = x;
  }
  key[0] = a, key[1] = b;
}

void arx(uint8_t out[2], const uint8_t key[2]) {
  uint8_t a = key[0], b = key[1];
  for (int round = 0; round < 3; round++) {
    a += b;
    b = (b << 3 | b >> 5) ^ a;
  }
  out[0] = a, out[1] = a - b;
}

uint64_t rank(uint16_t key, const uint16_t table[6]) {
  uint64_t below = 0;
  for (int i = 0; i < 6; i++) below = below << 7 | (table[i] < key);
  return below;
}

// Its text is public when it comes, and of any length.
void stream(uint8_t* text, uint32_t length, const uint8_t key[4]) {
  for (uint32_t i = 0; i < length; i++) text[i] ^= key[i % 4] & (key[(i + 1) % 4] | i);
}

uint8_t ratchet(uint8_t key) {
  static uint8_t state = 0x5a;
  return state = (state & key >> 1) ^ key;
}

static int16_t montgomery(int32_t x) { return (x - (int16_t)((uint32_t)x * 62209) * Q) >> 16; }
static int16_t barrett(int16_t x) { return x - ((x * 20159 + (1 << 25)) >> 26) * Q; }

void butterflies(int16_t key[8], const int16_t zetas[4]) {
  for (int i = 0; i < 4; i++) {
    const int16_t t = montgomery(key[i + 4] * zetas[i]);
    key[i + 4] = key[i] - t;
    key[i] += t;
  }
}

// Its results are nearly always within q / 2.
void scaled(int16_t key[8]) {
  for (int i = 0; i < 8; i++) key[i] = montgomery(key[i] * 11);
}

void centred(int16_t out[4], const int16_t key[8]) {
  for (int i = 0; i < 4; i++) out[i] = barrett(key[i] + key[i + 4]);
}

void remainder_of(uint16_t out[4], const uint16_t key[8], uint16_t factor) {
  for (int i = 0; i < 4; i++) out[i] = (key[i] * (uint32_t)factor + key[i + 4]) % 12289;
}

void subtracts(uint16_t out[4], const uint16_t key[8]) {
  for (int i = 0; i < 4; i++) {
    const uint32_t sum = key[i] + key[i + 4];
    out[i] = sum >= 7681 ? sum - 7681 : sum;
  }
}

void wraps(uint16_t out[2], const uint16_t key[4], const uint16_t matrix[8]) {
  for (int row = 0; row < 2; row++) {
    uint16_t sum = 0;
    for (int i = 0; i < 4; i++) sum += key[i] * (uint32_t)matrix[4 * row + i];
    out[row] = sum;
  }
}

// None of these is linear, whatever it seems.
void squares(uint16_t out[1], const uint8_t key[1]) { out[0] = key[0] * key[0] % 251; }
void adds_one(uint8_t out[1], const uint8_t key[1]) { out[0] = (key[0] + 1) % 251; }
void widens(uint32_t out[1], const uint16_t key[2]) { out[0] = 3 * key[0] + key[1]; }
void overflows(uint16_t out[1], const uint16_t key[1]) { out[0] = (uint16_t)(key[0] * 77) % Q; }
void rarely(uint32_t out[1], const uint32_t key[2]) { out[0] = key[0] + (key[0] != 12345) * key[1]; }

void overlaps(uint8_t* out, const uint8_t* key) {
  for (int i = 0; i < 3; i++) out[i] = key[i] >> 1;  // refused
}

void branches(uint8_t out[2], const uint8_t key[1]) {
  if (key[0] & 1) out[1] = 7;  // refused
}

void indexes(uint8_t out[1], const uint8_t key[1], const uint8_t table[256]) {
  out[0] = table[key[0]];  // refused
}

// The driver cannot know how much of it there is to split.
uint8_t varies(const uint8_t* key, uint32_t length) {
  uint8_t sum = 0;
  for (uint32_t i = 0; i < length; i++) sum ^= key[i] & key[0] >> 1;
  return sum;
}

int main(void) {
  static uint8_t bytes[4] = {0xff, 0xf7, 0xef, 0xbf}, text[256] = "attack at dawn", two[2];
  static uint16_t words[8] = {3000, 1, 77, 2900, 5, 3328, 1234, 0}, matrix[8] = {9, 8, 70, 600, 5, 4},
                  four[4];
  static int16_t signs[8] = {-3000, 1, 77, 2900, -5, 3328, 1234, 0}, zetas[4] = {-1044, 758, 359}, half[4];
  static uint32_t longs[2] = {5, 6}, one[1];
  arx(two, bytes);
  stream(text, 9, bytes);
  squares(four, bytes);
  adds_one(two, bytes);
  overlaps(text + 1, text);
  branches(two, bytes);
  indexes(two, bytes, text);
  rounds(bytes);
  ring(bytes);
  centred(half, signs);
  butterflies(signs, zetas);
  scaled(signs);
  remainder_of(four, words, 4321);
  subtracts(four, words);
  wraps(four, words, matrix);
  widens(one, words);
  overflows(four, words);
  rarely(one, longs);
  two[0] = rank(1000, words) + ratchet(0xe7) + ratchet(3) + varies(bytes, 3);
  return 0;
}
