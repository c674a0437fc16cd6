// A region's cells as a graph, with the order that its requests must keep within one pass and between passes.
#pragma once

#include "engine/static/unscheduled.hpp"

namespace pqdse::compiler {

// Operations are numbered in topological order, and requests in that of their cells.
using Operations = View<uint32_t>;

// All of `later`, `distance` passes on, start at least `latency` cycles after all of `earlier`.
struct Precedence {
  Operations earlier, later;
  int64_t distance = 1;
  int32_t latency = 1;
  bool if_cached = false;  // it holds only in a design with a cache
};

struct Operation {
  const Cell* cell;  // without its dead bits
  Operations inputs = {};
  Operations follows = {};  // a request: the earlier ones that it must not overtake, less those implied
  Operations follows_if_cached = {};  // a store: what reads the same memory if the call is in place
  uint32_t last_volatile = kNone;     // a volatile request: the one before it
  uint32_t request = kNone;           // into Body::requests
  uint32_t write = kNone;             // a variable that the region changes: into Body::writes
  uint32_t kind = kNone;              // of a large operator: into RegionGraph::kind_counts
  bool worth_sharing = false;         // an operator that is larger than its multiplexers
  bool steady = false;                // the same in every pass
  bool narrows = false;               // more of its input bits change than it has outputs

  // The scheduler's inner loop does not follow `cell`.
  uint32_t id = cell->id;
  bool is_variable = cell->kind == Kind::Variable;
  bool is_fence = cell->kind == Kind::Fence;
};

// Requests whose order rests on a loop's independence, which is not proved.
struct Claim {
  uint32_t group;  // into RegionGraph::by_array
  bool across_passes;
};

struct RegionGraph {
  const Body& body;
  std::vector<Operation> operations = {};
  std::vector<uint32_t> of_request = {};      // like Body::requests
  std::vector<Operations> write_inputs = {};  // like Body::writes
  Operations leaving = {}, again = {};        // the inputs of all exits and failures, and of another pass
  Operations exiting = {};                    // the inputs of the exits alone
  std::vector<std::vector<uint32_t>> by_array = {};  // the requests to each array that has any
  std::vector<Precedence> carried = {};
  std::vector<Claim> claims = {};
  std::vector<std::optional<uint64_t>> strides =
      {};                                  // like Body::requests: bytes a pass, if that is a constant
  std::vector<uint32_t> kind_counts = {};  // the operations of each kind of large operator
};

// Like Lowered::bodies.
struct RegionGraphs {
  RegionGraphs(const Code& code, const ControlFlow& flow, const UnscheduledLogic& datapath);

  Arena arena;
  std::vector<RegionGraph> graphs;
};

}  // namespace pqdse::compiler
