// What the ports of the banks, the cache and the SRAM have in common.
#pragma once

#include "engine/static/pipeline.hpp"

namespace pqdse::compiler {

// What a slot asks for in this step.
struct Channel {
  Channel(Module& module, const Memories& memories, const Slot& slot);

  // A word must last through a stalled step, though that step's own load may be answered first.
  Bits hold(Module& module, View<Choice> replies) const;

  // `part` of the use whose stage it is.
  Bits pick(Module& module, const auto& part) const {
    Choices choices;
    for (const Use& use : slot->uses) choices.push_back({use.stage, module.keep<Bit>(part(use))});
    return module.pick(choices);
  }

  Bit is_served() const { return served->bits[0]; }

  const Slot* slot;
  Bit valid, write;
  BitView bank, row, data;
  Cell* served;  // set once the request has gone out, until the step ends
};

// The registers that say where one of an array's windows is in this call.
struct WindowInputs {
  BitView base, first, limit;
};

std::vector<WindowInputs> window_inputs(Module& module, const Memory& memory, uint32_t address_bits);

// What decides whether a step ends.
struct Stalls {
  Bit go = 1;        // nothing outside holds the step
  Bit answered = 1;  // the step has its replies from the cache. Until then its requests mean nothing
  Bits strays;       // requests that are outside their windows, and so are not made
  Bits blocked;      // requests that must wait for a port
  std::vector<std::pair<const Channel*, Bit>> issued;
};

}  // namespace pqdse::compiler
