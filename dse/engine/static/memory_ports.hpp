// From the schedule's slots to the banks, the cache and the SRAM. A request that must wait stalls everything.
#pragma once

#include "engine/static/sram_ports.hpp"

namespace pqdse::compiler {

// The input by which the data mover holds a step until it has the words that an array's slots ask for.
struct Hold {
  uint32_t cell;
  size_t slots, index_bits;
};

struct MemoryPorts {
  Bit advance = 1;
  Bit strays = 0;
  uint32_t cache_ports = 0, cache_bits = 0;
  SramPorts sram = {};
  std::vector<uint32_t> sections = {};  // by array; kNone if it has no ports
  std::vector<Hold> holds = {};
  Bits multiplexed = {};  // outputs that pass one more multiplexer outside
  // By array: the slots that can share the read of the slot before them.
  std::vector<std::vector<uint32_t>> followers = {};
};

// The cache gets no request while `ending` is set.
MemoryPorts connect_memories(Module& module, const Memories& memories, View<Slot> slots, Bit ending);

}  // namespace pqdse::compiler
