// Replaces the logic that a secret reaches by logic on shares, before it is scheduled.
#pragma once

#include "engine/logic/gates.hpp"
#include "engine/logic/liveness.hpp"
#include "engine/masking/scheme.hpp"
#include "engine/static/lowering.hpp"

namespace pqdse::masking {

using namespace compiler;

// It adds cells and points the bodies at them, so what is public stays as it is and the rest dies. A variable
// becomes as wide as its shares. `roots` keep logic alive, and `homes` are as UnscheduledLogic::home().
void mask(const Scheme& scheme, BitView roots, const std::vector<Key>& homes, Lowered& lowered);

// A random bit must never wait in a register, where a probe would see it beside what it has blinded. So each
// takes the whole delay of its gadget's first half, which then falls into one cycle. `delays` are by cell.
void keep_gadgets_whole(const Liveness& live, const Gates& gates, std::vector<double>& delays);

}  // namespace pqdse::masking
