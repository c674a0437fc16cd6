// Kernels that are small enough for PROLEAD to probe every wire of their masked cores.
#include <stdint.h>

uint8_t gate(uint8_t key) { return key & key >> 1 & 1; }

// Keccak's nonlinear step on a row of three bits. Each gadget feeds itself.
uint8_t chi(uint8_t key) {
  uint8_t row = key & 7;
round:
  for (uint8_t i = 0; i < 3; i++) row ^= ~(row >> 1 | row << 2) & (row >> 2 | row << 1) & 7;
  return row;
}

// Each gadget feeds only others.
uint8_t ring(uint8_t key) {
  uint8_t row = key & 15;
round:
  for (uint8_t i = 0; i < 3; i++)
    row = ((row >> 1 | row << 3) ^ ((row >> 2 | row << 2) & (row >> 3 | row << 1))) & 15;
  return row;
}

// The levels of its adder take turns at the random wires.
uint8_t arx(uint8_t key) {
  uint8_t a = key & 15, b = key >> 4;
round:
  for (uint8_t i = 0; i < 2; i++) {
    a = (a + b) & 15;
    b = ((b << 1 | b >> 3) & 15) ^ a;
  }
  return a << 4 | b;
}

int main(void) { return gate(0) + chi(0) + ring(0) + arx(0); }
