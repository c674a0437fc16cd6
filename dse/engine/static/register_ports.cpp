// The part of Pipelines that serves the requests to register files.
#include "engine/static/channel.hpp"

namespace pqdse::compiler {

// Like a bank, it reads before it writes, and of two stores to one word it keeps the later.
void Pipelines::connect_file(const RegisterFile& file) {
  const Memory& memory = memories_[file.array];
  file_sections.emplace_back(file.array, module_.add_section("ports of " + memory.name));
  std::vector<Slot> ports;
  std::erase_if(slots, [&](Slot& slot) {
    return slot.array == static_cast<int32_t>(file.array) && (ports.push_back(std::move(slot)), true);
  });
  Bits stored(memory.words, 0);  // by a later port
  for (auto port = ports.rbegin(); port != ports.rend(); ++port) {
    module_.section(file_sections.back().second, {memory.symbol.c_str(), "_port", port->place.number});
    const Channel channel(module_, memories_, *port);
    const Bit stores = module_.all({channel.valid, channel.write});
    Choices words;
    for (uint32_t word = 0; word < memory.words; ++word) {
      const Bit named = module_.equals(channel.row, word);
      words.push_back({named, registers_[file.first + word]->bits});
      const Bit writes = module_.all({stores, named, module_.not_(stored[word])});
      if (writes) assign(file.first + word, {writes, channel.data});
      stored[word] = module_.any({stored[word], writes});
    }
    for (const auto& [array, wire] : port->loaded)
      module_.connect(*wire, {module_.delayed({memory.symbol.c_str(), "_read"}, module_.pick(words))});
  }
}

}  // namespace pqdse::compiler
