#include "engine/static/storage.hpp"

#include <numeric>
#include <utility>

namespace pqdse::compiler {
namespace {

// State does not follow its family, since zeroisation needs it in the block.
bool can_follow(const Memory& memory) { return memory.kind == ArrayKind::Local || memory.constant(); }

// One request then serves an access, whichever array it reaches.
void form_families(const Analysis& analysis, Memories& memories) {
  const auto is_in_sram = [&](uint32_t array) { return memories[array].in_sram(); };
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t index = 0; index < analysis.code.instructions.size(); ++index) {
      const std::vector<uint32_t>& reached = analysis.reached_by(index).arrays;
      if (reached.size() < 2 || std::ranges::none_of(reached, is_in_sram)) continue;
      std::vector<Memory*> members;
      uint32_t family = kNone, word_bytes = kNone;
      for (const uint32_t array : reached) {
        Memory& memory = memories[array];
        if (!memory.in_sram() && !can_follow(memory)) continue;
        members.push_back(&memory);
        family = std::min(family, memory.family);
        word_bytes = std::min(word_bytes, memory.word_bytes);
      }
      for (Memory* memory : members) {
        changed |= !memory->in_sram() || memory->family != family || memory->word_bytes != word_bytes;
        memory->storage = Storage::Shared;
        memory->family = family;
        memory->word_bytes = word_bytes;
        memory->alone &= members.size() == 1;
      }
    }
  }
}

// Whether a call can be wrong because another pointer's data lie inside this window's upper bound.
bool can_clash(const Program& program, const Window& window) {
  return std::ranges::any_of(program.windows, [&](const Window& other) {
    return &other != &window &&
           (other.array == window.array || !other.may_write.empty() || !window.may_write.empty());
  });
}

void add_windows(const Program& program, Memories& memories) {
  for (uint32_t number = 0; number < program.windows.size(); ++number) {
    const Window& window = program.windows[number];
    Memory& memory = memories[window.array];
    ++memory.windows;
    memory.bounds =
        memory.in_sram() && !can_clash(program, window) ? Bounds::Known : bounds_of(program, number);
  }
}

}  // namespace

Location Memory::locate(Arithmetic& logic, BitView word) const {
  const Bits index = resize(word, address_bits(words));
  const size_t digit = address_bits(banks), size = index.size() + 1;
  if (banks == 1) return {{}, index};
  Location found;
  if (bank_map == BankMap::Xor) {
    for (size_t at = 0; at + 1 < digit; ++at) {
      Bits column;
      for (size_t position = at; position < index.size(); position += digit)
        column.push_back(index[position]);
      found.bank.push_back(logic.parity(column));
    }
    found.bank.push_back(logic.parity(index.from(digit - 1)));
    found.row = index.from(digit);
  } else {
    const bool by_block = bank_map == BankMap::Block;
    const auto [whole, rest] =
        logic.divide(resize(index, size), logic::constant(by_block ? rows() : banks, size));
    found = by_block ? Location{whole, rest} : Location{rest, whole};
  }
  found.bank.resize(digit);
  found.row.resize(address_bits(rows()));
  return found;
}

Bounds bounds_of(const Program& program, uint32_t number) {
  const Window& window = program.windows.at(number);
  if (window.before > 0 || std::ranges::count(program.windows, window.array, &Window::array) > 1)
    return Bounds::FirstAndLimit;
  const auto ends_it = [&](const std::vector<Span>& spans) {
    return !spans.empty() && spans.back().end >= program.arrays[window.array].bytes;
  };
  return ends_it(window.always_read) || ends_it(window.always_written) ? Bounds::Known : Bounds::Limit;
}

Memories plan_memories(const Analysis& analysis, const std::vector<Storage>& storage,
                       const MemoryDesign& design) {
  const std::vector<Array>& arrays = analysis.code.arrays;
  Memories memories;
  for (uint32_t index = 0; index < arrays.size(); ++index) {
    const Array& array = arrays[index];
    Memory& memory = memories.emplace_back(Memory{array.name, analysis.symbols[index], array.kind});
    memory.internal = array.internal;
    memory.family = index;
    if (memory.shared() || storage.at(index) == Storage::Shared) memory.storage = storage.at(index);
    memory.word_bytes = std::max(std::gcd(array.word_bytes, analysis.access_grain[index]), 1U);
  }
  if (std::ranges::any_of(memories, &Memory::in_sram)) form_families(analysis, memories);
  for (size_t index = 0; index < arrays.size(); ++index) {
    Memory& memory = memories[index];
    memory.ports = memory.cached() ? design.cache_ports : design.scratchpad_ports;
    if (memory.cached()) memory.latency = design.cache_lookahead;
    if (memory.in_sram()) {
      memory.sram = design.sram;
      memory.ports = design.sram.ports;
      memory.word_bytes = std::min(memory.word_bytes, design.sram.port_bytes);
    }
    memory.words = std::max(arrays[index].bytes / memory.word_bytes, 1U);
    if (memory.outside()) continue;
    const ScratchpadShape& shape = design.scratchpads.at(index);
    memory.banks = std::min(shape.banks, memory.words);
    if (shape.map == BankMap::Block) memory.banks = (memory.words + memory.rows() - 1) / memory.rows();
    if (memory.banks > 1 && memory.banks < memory.words) memory.bank_map = shape.map;
  }
  add_windows(analysis.code.program, memories);
  return memories;
}

}  // namespace pqdse::compiler
