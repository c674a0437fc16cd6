// Unroll the control-flow graph, and cut it into regions.
//
// A region has one entrance and no cycle except back to that entrance. Its branches become predicates, so it
// is one straight pipeline, and the controller only passes a token from region to region.
//
// A call ends its region, and its callee's regions come after those of all its callers.
//
// A flattened nest is one region too, so its pipeline does not drain when the inner loop ends. A pass either
// begins an iteration of the outer loop or resumes the inner one, and runs on to whichever comes next.
#pragma once

#include "engine/logic/program_view.hpp"
#include "engine/static/calls.hpp"

namespace pqdse::compiler {

using namespace logic;

// One lane of a loop, inside one lane of each loop around it. Number 0 is the function itself.
struct Lane {
  uint32_t outer = 0;
  uint32_t loop = kNone;
  uint32_t number = 0;
  uint32_t first = 0;  // the lane with number 0 in the same run of the loop
  uint32_t next = kNone;
};

// One copy of a block. A function's nodes are numbered in reverse post-order.
struct Node {
  uint32_t block = 0;
  uint32_t lane = 0;
  uint32_t region = 0;
  std::vector<uint32_t> successors = {};
  std::vector<uint32_t> predecessors = {};  // in its own function: a call stands for its callee
  uint32_t continuation = kNone;            // a call: the node to which it returns
};

struct Region {
  std::string name;
  std::vector<uint32_t> nodes;  // in topological order
  uint32_t loop = kNone;        // the innermost loop that it repeats
  uint32_t lanes = 1;
  uint32_t outer = kNone;    // a flattened nest's outer loop
  uint32_t resumes = kNone;  // and the node where its inner loop starts
};

// How a loop is built with the one inside it. In a packed nest, a lane that ends the inner loop hands on to
// the outer loop's next iteration in the same pass, so each lane has a copy of the outer loop's code.
enum class Nesting : uint8_t { Apart, Flattened, Packed };
using Nestings = std::vector<Nesting>;  // by loop: the most that is allowed

// `unroll` gives the lanes of each loop. A loop with a lane for every iteration is no loop any more.
struct ControlFlow {
  ControlFlow(const Code& code, const Calls& calls, const std::vector<uint32_t>& unroll,
              const Nestings& nestings);

  std::vector<uint32_t> lanes;   // by loop
  std::vector<uint32_t> nested;  // by loop: the one inside it, if the two suit flattening; otherwise kNone
  Nestings suited;               // by loop: the most that it suits
  std::vector<Lane> lane_tree;
  std::vector<Node> nodes;
  std::vector<Region> regions;
};

}  // namespace pqdse::compiler
