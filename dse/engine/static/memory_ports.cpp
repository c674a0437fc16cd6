#include "engine/static/memory_ports.hpp"

#include "engine/static/bank_ports.hpp"
#include "engine/static/cache_ports.hpp"

namespace pqdse::compiler {
namespace {

// Tells the data mover what each slot asks for.
Hold announce(Module& module, const Memory& memory, View<Channel> channels, Bit answered) {
  const size_t index_bits = std::max(address_bits(memory.words), 1U);
  Bits valid, stores, index, bank;
  for (const Channel& channel : channels) {
    valid.push_back(module.all({channel.valid, answered}));
    stores.push_back(channel.write);
    index.append(resize(channel.pick(module, [](const Use& use) { return use.index; }), index_bits));
    bank.append(channel.bank);
  }
  module.output(memory.symbol + "_valid", valid);
  if (std::ranges::any_of(channels, [](const Channel& each) { return !each.data.empty(); }))
    module.output(memory.symbol + "_stores", stores);
  module.output(memory.symbol + "_index", index);
  if (memory.banks > 1) module.output(memory.symbol + "_bank", bank);
  const Bit hold = module.input(memory.symbol + "_hold", 1, {valid, index, bank})[0];
  return {module.driver(hold), channels.size(), index_bits};
}

}  // namespace

MemoryPorts connect_memories(Module& module, const Memories& memories, View<Slot> slots, Bit ending) {
  struct Group {
    int32_t array;
    uint32_t section;
    std::vector<Channel> channels;
  };
  MemoryPorts ports;
  ports.sections.resize(memories.size(), kNone);
  ports.followers.resize(memories.size());
  std::vector<Group> groups;
  for (const Slot& slot : slots) {
    if (groups.empty() || groups.back().array != slot.array) {
      const Memory& memory = memories[slot.uses[0].array];
      const std::string title =
          memory.cached() ? "cache ports" : "ports of " + (memory.in_sram() ? "the SRAM" : memory.name);
      groups.push_back({slot.array, module.add_section(title), {}});
    }
    for (const Use& use : slot.uses) ports.sections[use.array] = groups.back().section;
    module.section(groups.back().section, {"slot", "", slot.place.number});
    groups.back().channels.emplace_back(module, memories, slot);
  }
  for (size_t array = 0; array < memories.size(); ++array)
    ports.sections[array] = ports.sections[memories[array].family];
  const bool cached = !slots.empty() && memories[slots[0].uses[0].array].cached();
  module.section(Module::kControl, "answered");
  Cell* const answered = cached ? &module.declare(Kind::Wire, 1) : nullptr;
  Bits held;
  for (const auto& [array, section, channels] : groups) {
    if (array == kCache || !memories[array].shared()) continue;
    module.section(section, {memories[array].symbol.c_str(), "_word_index"});
    ports.holds.push_back(announce(module, memories[array], channels, cached ? answered->bits[0] : 1));
    held.push_back(module.cell(ports.holds.back().cell).bits[0]);
  }
  Stalls stalls;
  module.section(Module::kControl, "go");
  stalls.go = module.not_(module.any(held));
  std::vector<BankPorts> banked;
  banked.reserve(groups.size());
  for (const auto& [array, section, channels] : groups) {
    if (array == kCache && !cached) continue;
    if (array == kCache) {
      module.section(section, "cache");
      ports.cache_bits = connect_cache(module, memories, channels, ending, stalls);
      ports.cache_ports = channels.size();
    } else {
      banked.emplace_back(module, memories[array], section, channels).arbitrate(stalls);
      ports.followers[array] = std::move(banked.back().followers);
    }
  }
  if (!groups.empty() && groups[0].array == kCache && !cached) {
    module.section(groups[0].section, "sram");
    ports.sram = connect_sram(module, memories, groups[0].channels, stalls);
  }
  if (cached) module.connect(*answered, {{stalls.answered}});
  module.section(Module::kControl, "advance");
  ports.strays = module.any(stalls.strays);
  ports.advance = module.all({stalls.go, module.not_(module.any(stalls.blocked))});
  for (const auto& [channel, issued] : stalls.issued) {
    module.origin = channel->served->origin;
    const Bit served = module.all({module.any({channel->is_served(), issued}), module.not_(ports.advance)});
    module.drive(*channel->served, {served}, 1, Reset::Yes);
  }
  for (BankPorts& each : banked) each.connect(ports.advance, ports.multiplexed);
  return ports;
}

}  // namespace pqdse::compiler
