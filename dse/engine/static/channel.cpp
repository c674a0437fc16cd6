#include "engine/static/channel.hpp"

namespace pqdse::compiler {

Channel::Channel(Module& module, const Memories& memories, const Slot& slot) : slot(&slot) {
  uint32_t width = 0;
  for (const Use& use : slot.uses)
    width = std::max<size_t>({width, memories[use.array].width(), use.data.size()});
  Bits asking, storing;
  Choices stored;
  for (const Use& use : slot.uses) {
    asking.push_back(module.all({use.stage, use.predicate}));
    if (use.data.empty()) continue;
    storing.push_back(use.stage);
    stored.push_back({use.stage, use.data.size() == width ? use.data : module.keep(resize(use.data, width))});
  }
  valid = module.any(asking);
  write = storing.size() == slot.uses.size() ? 1 : module.any(storing);
  bank = module.keep(pick(module, [](const Use& use) { return use.bank; }));
  if (slot.array != kCache) row = module.keep(pick(module, [](const Use& use) { return use.row; }));
  if (!stored.empty()) data = module.keep(module.pick(stored));
  served = &module.add_register("served", 1);
}

Bits Channel::hold(Module& module, View<Choice> replies) const {
  Cell& newest = module.add_register("newest", replies[0].value.size());
  Cell& held = module.add_register("held", newest.bits.size());
  Bits came;
  for (const Choice& reply : replies) came.push_back(reply.select);
  Choices choices = replies;
  choices.push_back({module.not_(module.any(came)), newest.bits});
  const Bits latest = module.pick(choices);
  Bits word = module.mux(is_served(), held.bits, latest);
  module.drive(newest, latest);
  module.drive(held, word);
  return word;
}

std::vector<WindowInputs> window_inputs(Module& module, const Memory& memory, uint32_t address_bits) {
  std::vector<WindowInputs> windows(memory.windows);
  const uint32_t bits = std::bit_width(memory.words * memory.word_bytes);
  for (size_t at = 0; at < windows.size(); ++at) {
    const std::string name = memory.symbol + "_window" + std::to_string(at);
    windows[at].base = module.input(name + "_base", address_bits);
    if (memory.bounds == Bounds::FirstAndLimit) windows[at].first = module.input(name + "_first", bits);
    if (memory.bounds != Bounds::Known) windows[at].limit = module.input(name + "_limit", bits);
  }
  return windows;
}

}  // namespace pqdse::compiler
