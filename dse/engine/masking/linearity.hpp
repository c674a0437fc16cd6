// Finds whether all that a kernel does to its secrets is linear modulo some q, as a transform is. Its own
// logic then works on each arithmetic share alone, and needs neither gadgets nor randomness.
#pragma once

#include "engine/masking/scheme.hpp"
#include "engine/masking/spread.hpp"

namespace pqdse::masking {

// Its value is 0 if there is none.
Modulus find_modulus(const Spread& spread, const Trace& trace);

}  // namespace pqdse::masking
