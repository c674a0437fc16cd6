// All that is known of a design before it is scheduled. Many designs share one.
#pragma once

#include "engine/logic/gates.hpp"
#include "engine/static/dependences.hpp"

namespace pqdse::compiler {

struct Datapath {
  Datapath(const Analysis& analysis, const Gates& gates, const std::vector<uint32_t>& unroll,
           const Nestings& nestings, const Memories& memories, uint32_t rows);

  // Whether these would make the same.
  bool serves(const std::vector<uint32_t>& unroll, const Nestings& nestings, const Memories& memories,
              uint32_t rows) const;

  const Analysis& analysis;
  ControlFlow flow;
  UnscheduledLogic logic;
  RegionGraphs regions;
  std::vector<double> delays;       // by cell
  std::vector<uint32_t> positions;  // by bit: where it is among its cell's live bits, or its variable's bits
  std::vector<uint32_t> used;       // the arrays that have requests, ascending

 private:
  std::vector<uint32_t> unroll_;
  Nestings nestings_;
  Memories memories_;
};

}  // namespace pqdse::compiler
