// Counts the cycles of a static schedule over a trace: its fixed steps, and the stalls that memory adds.
#pragma once

#include <utility>
#include <vector>

#include "engine/simulator.hpp"
#include "engine/static/mover.hpp"

namespace pqdse {

// One word of a Load or Store, issued `step` steps into its region's pass.
struct StaticRequest {
  uint32_t position = 0;  // among the accesses of its block
  uint32_t array = 0;     // an access to any other family makes no request
  uint32_t skip = 0;      // bytes from the start of the access
  uint32_t step = 0;
  uint32_t slot = 0;
  bool store = false;
  bool follows = false;     // it shares the read of the slot before it, if that is of the same word
  uint32_t bytes = 0;       // in the SRAM: a bit for each that it touches, from its word on
  uint32_t traced = array;  // the array that the trace names: the first share, if it is masked
};

// One copy of a block in the unrolled program. They are in reverse post-order.
struct StaticNode {
  uint32_t block = 0;
  uint32_t region = 0;
  std::vector<uint32_t> successors;
  std::vector<StaticRequest> requests;
};

struct StaticRegion {
  uint32_t length = 1;
  uint32_t interval = 1;
  uint32_t overlap = 0;  // steps of its last pass in which the next region already runs
};

struct StaticPlan {
  std::vector<StaticNode> nodes;
  std::vector<StaticRegion> regions;
  std::vector<Storage> storage;  // by array
  double clock_ns = 10;
  std::vector<uint32_t> families = {};  // by array
};

struct StaticOutcome {
  Outcome totals;                // without logic, which the netlist gives
  std::vector<uint64_t> passes;  // by region
  std::vector<uint64_t> cycles;  // by invocation
  uint64_t pieces = 0;           // that the mover moved
  uint64_t conflict_cycles = 0;
  uint64_t waiting_cycles = 0;  // for the cache or for the mover

  // Each call is made twice over, as for recomputation, which has no cache.
  void repeat() {
    for (auto* counts : {&passes, &cycles, &totals.reads, &totals.writes}) {
      for (uint64_t& count : *counts) count *= 2;
    }
    for (uint64_t* count : {&totals.cycles, &pieces, &conflict_cycles, &waiting_cycles}) *count *= 2;
  }
};

StaticOutcome replay_static(const Trace& trace, const StaticPlan& plan, const MemoryDesign& memory,
                            const Soc& soc, const StartState& start, const MoverPlan& mover);

}  // namespace pqdse
