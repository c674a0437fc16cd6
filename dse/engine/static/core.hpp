// All the logic of a scheduled kernel as one netlist, with its cost and its longest paths.
#pragma once

#include "engine/logic/slack.hpp"
#include "engine/static/memory_ports.hpp"

namespace pqdse::compiler {

// Nanoseconds of logic, without the registers at the ends.
struct Paths {
  double longest = 0;
  std::vector<double> responses;  // by array: from the clock to a loaded word
  std::vector<double> tails;      // by section: the longest path that starts in it
};

// `start` begins a call, and `finish` marks its last cycle. `error` is then 0, or one more than the number of
// the assumption that it broke; the core must be reset after that. `result` holds from the next cycle on.
// `strayed` is an error too: an access to the cache or the SRAM was outside `first` and `limit`.
class Core {
 public:
  // `datapath` and `memories` must outlive it.
  Core(const Datapath& datapath, const Memories& memories, const PortPools& pools,
       const std::vector<Schedule>& schedules, uint32_t rows);

  // By section. The energy is that of one cycle in which all of it works, without the clock's.
  // With `clears`, a reset clears every register, as zeroisation needs.
  std::vector<Cost> costs(const Gates& gates, bool clears) const;

  Paths paths(const Gates& gates, double sram_access_ns) const;

  // Merges the operators and registers that take turns, as long as no path is likely to grow beyond `room`.
  // Returns whether there were any. At most once.
  bool share(const Gates& gates, double sram_access_ns, double room);

  Module module;
  std::vector<uint32_t> used;           // the arrays that have requests, ascending
  std::vector<uint32_t> argument_bits;  // by position; 0 if it has no input
  uint32_t error_bits = 0;
  std::vector<uint32_t> region_sections;  // like Lowered::bodies
  std::vector<Reuse> reuses;
  std::vector<Slot> slots;
  MemoryPorts ports;
  Liveness live;
  uint32_t register_bits = 0;
  masking::Randomness randomness;

 private:
  void find_live_cells();
  Timings timings(const Gates& gates, double sram_access_ns) const;
  void add_shared(Resources& resources, const Resource& resource, View<std::pair<uint32_t, uint32_t>> uses);

  Roster roster_;
  uint32_t result_register_ = 0;
};

}  // namespace pqdse::compiler
