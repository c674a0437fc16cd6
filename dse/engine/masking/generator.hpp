// The gadgets' fresh random bits: Bivium B, unrolled, as OpenTitan's masking has it. A register follows it,
// so that no glitch of one bit tells of another.
#pragma once

#include "engine/logic/module.hpp"

namespace pqdse::masking {

using namespace logic;

// Whenever the top bit of the seed changes, the others are shifted into the generator.
inline constexpr uint32_t kSeedBits = 32;

// The bits that one step of a region takes.
struct Draw {
  Cell* wire;
  uint32_t pair;  // of shares, that it stands between
  size_t region;
  int32_t phase;     // its cycle within the interval
  bool never_rests;  // its registers work in every cycle, even outside the region
};

struct Randomness {
  uint32_t bits = 0;        // in each cycle
  uint32_t seed_words = 0;  // an even number, so the top bit ends as a reset leaves it
  uint32_t section = 0;     // of the module, if there are any bits
};

// Call it once the registers are connected. The generator runs from `start` to `finish`.
Randomness add_generator(Module& module, View<Draw> draws, BitView seed, Bit start, Bit finish,
                         uint32_t rows);

}  // namespace pqdse::masking
