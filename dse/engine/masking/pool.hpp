// Gadgets that work in different cycles can take their random bits from the same wires.
#pragma once

#include "engine/masking/generator.hpp"

namespace pqdse::masking {

struct Pool {
  size_t bits = 0;
  std::vector<size_t> offsets;  // by draw
};

// An idle gadget's gates still see the wires. So two may not share if one's registers reach those gates: a
// probe there would see the blinding in one cycle, and what it blinded in the next. Nor may two pairs of
// shares.
Pool share_wires(const Module& module, View<Draw> draws);

}  // namespace pqdse::masking
