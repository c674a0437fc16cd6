// Finds a loop in code that was written out: operations that do the same, each time on the results of the
// last. It sees only the graph of values, so the order of the statements and the names of the variables do
// not matter.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace pqdse::tracer::repeats {

inline constexpr uint32_t kAbsent = UINT32_MAX;

// A value of one block, or one that it uses. Each comes after its operands.
struct Node {
  uint32_t label = 0;  // equal for operations that one operator could do; 0 if it cannot be part of a loop
  std::vector<uint32_t> operands = {};
  uint32_t follows = kAbsent;  // it must stay after this one, for the sake of memory
  uint32_t bits = 0;
  double gates = 0;
  bool is_constant = false;
  bool commutes = false;
  bool is_harmless = true;  // on any operands
  bool escapes = false;     // something uses it that has no operands here
};
using Graph = std::vector<Node>;

// Chains of nodes, each from one iteration to the next. Where that fits better, it swaps operands that
// commute.
std::vector<std::vector<uint32_t>> match_iterations(Graph& graph);

// Where an operand comes from.
struct Source {
  uint32_t row = kAbsent;
  uint32_t distance = 0;  // in iterations
  std::vector<uint32_t> values =
      {};  // without a row: from before the loop, one for all iterations or for each
};

// One operation of the loop's body. It may have fewer nodes than there are iterations: its last results are
// unused.
struct Row {
  std::vector<uint32_t> nodes;
  std::vector<Source> sources = {};
  // A shift register keeps its results. These are its first contents, the newest first; kAbsent if any will
  // do.
  std::vector<uint32_t> earlier = {};
};

struct Repeat {
  uint32_t iterations = 0;
  std::vector<Row> rows = {};                        // each after those that it uses in the same iteration
  std::vector<bool> depends = {};                    // by node: it is in a row, or must come after the loop
  double saved_gates = 0;                            // of the operators
  double register_gates = 0, multiplexer_gates = 0;  // that the loop adds
};

// The loop that saves most.
std::optional<Repeat> find_repeat(Graph graph);

}  // namespace pqdse::tracer::repeats
