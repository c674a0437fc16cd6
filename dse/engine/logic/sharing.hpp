// Decides which cells share one operator or one register.
#pragma once

#include "engine/logic/resources.hpp"
#include "engine/logic/slack.hpp"

namespace pqdse::logic {

// Merges resources that take turns, wherever their multiplexers cost less than that saves and the clock
// allows it.
void share(Resources& resources, Slack& slack, const Netlist& netlist, const Liveness& live,
           const Gates& gates);

}  // namespace pqdse::logic
