// A core's netlist, simulated in all lanes at once without delays. It counts what toggles.
#pragma once

#include "engine/leakage/slice.hpp"
#include "engine/static/core.hpp"

namespace pqdse::leakage {

using namespace compiler;

class Circuit {
 public:
  explicit Circuit(const Core& core);

  // Every net and register becomes 0.
  void clear();

  // A port's nets; none if there is no such port.
  std::vector<uint32_t> port(std::string_view name) const;

  const Slice& value(uint32_t net) const { return values_[net]; }
  void set_input(uint32_t net, const Slice& value);

  // The gates, after a change of inputs or registers; and the registers, at an edge of the clock.
  void settle();
  void clock();

  Counter register_toggles, gate_toggles;

 private:
  struct Node {
    Kind kind;
    uint32_t first, width;  // its nets
    BitView negative;
    std::vector<std::vector<uint32_t>> operands = {};  // nets
    std::vector<uint32_t> inputs = {};                 // nodes
  };

  void add_node(const Cell& cell, std::vector<uint32_t>& node_of);
  std::vector<uint32_t> nets_of(BitView bits) const;
  void evaluate(const Node& node, Slice* result) const;
  void add_row(Slice* sum, size_t width, const std::vector<uint32_t>& row, const Slice& enable,
               bool negative) const;
  bool update(const Node& node, const Slice* result, Counter& toggles);

  const Core& core_;
  std::vector<Node> nodes_;        // each gate after its inputs
  std::vector<uint32_t> net_of_;   // by bit
  std::vector<uint32_t> node_of_;  // by net
  std::vector<Slice> values_;      // by net
  std::vector<Slice> scratch_;
  std::vector<uint8_t> changed_;  // by node: since the gates last settled
  bool is_fresh_ = true;
};

}  // namespace pqdse::leakage
