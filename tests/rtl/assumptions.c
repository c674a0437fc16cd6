// Kernels whose hardware must check something. main breaks none of their assumptions.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void poke(uint32_t cells[12], int64_t at, uint32_t value) { cells[at] = value; }

uint32_t shifted_sum(const uint32_t cells[12], int32_t from, int32_t to) {
  uint32_t sum = 0;
  for (int32_t i = from; i < to; i++) sum += cells[i - 100000];
  return sum;
}

uint32_t walk(const uint32_t cells[12], uint64_t stride, uint32_t steps) {
  uint32_t sum = 0;
  for (const uint32_t* cell = cells; steps-- > 0; cell += stride) sum = 3 * sum + *cell;
  return sum;
}

uint32_t ragged(uint32_t cells[12], const uint8_t lengths[4], uint32_t stop) {
  uint32_t total = 0;
  for (uint32_t row = 0; row < 4; row++) {
    uint32_t sum = 0;
    for (uint32_t at = 3 * row; at < 3 * row + lengths[row] % 4; at++) {
      if (cells[at] == stop) return total;
      sum += cells[at];
      cells[at] += row;
    }
    total = 5 * total + sum;
  }
  return total;
}

uint32_t unaligned(const uint32_t cells[12], uint32_t byte) {
  uint32_t word;
  memcpy(&word, (const char*)cells + byte % 32, sizeof word);
  return word;
}

uint32_t reseed(uint32_t seed) { return seed ? seed + 1 : (uint32_t)rand(); }

void scatter(uint32_t cells[12], const uint8_t places[12]) {
bump_independent:
  for (int i = 0; i < 12; i++) cells[places[i]] = cells[places[i]] * cells[places[i]] + 1;
}

uint32_t strobe(uint32_t first) {
  volatile uint32_t ports[2], other[1];
  ports[first & 1] = first;
  other[0] = 1;
  for (uint32_t i = 0; i < 4; i++) {
    ports[0] = i * i * ports[1];
    ports[0] = 0;
    (void)other[0];
    (void)other[0];
  }
  return ports[1];
}

int main(void) {
  uint32_t cells[12] = {1, 2, 3};
  uint8_t places[12] = {5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6};
  poke(cells, 3, 7);
  scatter(cells, places);
  ragged(cells, places, 99);
  strobe(5);
  return shifted_sum(cells, 100000, 100004) + walk(cells, 2, 3) + unaligned(cells, 4) + reseed(1) == 0;
}
