// The code's form shows that it is linear unless something overflows. This runs it on shares, to see.
#pragma once

#include <optional>

#include "engine/masking/scheme.hpp"
#include "engine/masking/spread.hpp"

namespace pqdse::masking {

// Nothing, unless the sums of the shares' results are the results. It takes the paths from the trace, since
// no secret decides them, and draws the data: any words if q is a power of two, and otherwise ones below q.
std::optional<Modulus> try_modulus(const Spread& spread, const Trace& trace, uint64_t modulus);

}  // namespace pqdse::masking
