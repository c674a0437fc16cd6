#include "engine/leakage/circuit.hpp"

#include <utility>

#if defined(__x86_64__) && !defined(__clang__)
#define PQDSE_WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define PQDSE_WIDEST_VECTORS
#endif

namespace pqdse::leakage {
namespace {

bool is_gate(Kind kind) { return kind != Kind::Input && kind != Kind::Register; }

}  // namespace

Circuit::Circuit(const Core& core) : core_(core), net_of_(core.module.bit_count()), node_of_(2) {
  net_of_[1] = 1;
  nodes_.push_back({Kind::Input, 0, 2, {}});
  std::vector<uint32_t> node_of(core.module.cell_count());  // by cell
  for (const Port& each : core.module.inputs)
    add_node(core.module.cell(core.module.driver(each.bits[0])), node_of);
  for (const Cell* cell : core.live.cells()) add_node(*cell, node_of);
  size_t room = 0;
  for (const Cell* cell : core.live.cells()) {
    Node& node = nodes_[node_of[cell->id]];
    if (node.kind == Kind::Input) continue;
    for (const BitView operand : cell->operands) node.operands.push_back(nets_of(operand));
    for (const uint32_t input : core.live.inputs(cell->id)) node.inputs.push_back(node_of[input]);
    room = node.kind == Kind::Register ? room + node.width : std::max<size_t>(room, node.width);
  }
  scratch_.resize(room);
  clear();
}

void Circuit::add_node(const Cell& cell, std::vector<uint32_t>& node_of) {
  if (cell.id == 0 || node_of[cell.id]) return;
  if (is_gate(cell.kind)) {
    for (const uint32_t input : core_.live.inputs(cell.id)) add_node(core_.live.cell(input), node_of);
  }
  node_of[cell.id] = nodes_.size();
  nodes_.push_back({cell.kind, static_cast<uint32_t>(node_of_.size()),
                    static_cast<uint32_t>(cell.bits.size()), cell.negative});
  for (const Bit bit : cell.bits) {
    net_of_[bit] = node_of_.size();
    node_of_.push_back(node_of[cell.id]);
  }
}

void Circuit::clear() {
  values_.assign(node_of_.size(), {});
  values_[1] = Slice::all(true);
  changed_.assign(nodes_.size(), 0);
  is_fresh_ = true;
}

std::vector<uint32_t> Circuit::nets_of(BitView bits) const {
  std::vector<uint32_t> nets;
  for (const Bit bit : bits) nets.push_back(net_of_[bit]);
  return nets;
}

std::vector<uint32_t> Circuit::port(std::string_view name) const {
  for (const std::vector<Port>* ports : {&core_.module.inputs, &core_.module.outputs}) {
    for (const Port& each : *ports) {
      if (each.name == name) return nets_of(each.bits);
    }
  }
  return {};
}

void Circuit::set_input(uint32_t net, const Slice& value) {
  changed_[node_of_[net]] |= (std::exchange(values_[net], value) ^ value).any();
}

void Circuit::add_row(Slice* sum, size_t width, const std::vector<uint32_t>& row, const Slice& enable,
                      bool negative) const {
  const Slice flip = Slice::all(negative);
  Slice carry = flip;
  for (size_t at = 0; at < width; ++at)
    carry = full_adder(sum[at], (values_[at < row.size() ? row[at] : 0] & enable) ^ flip, carry);
}

void Circuit::evaluate(const Node& node, Slice* result) const {
  const auto in = [&](size_t operand, size_t at) -> const Slice& {
    return values_[node.operands[operand][at]];
  };
  const auto each = [&](const auto& bit) {
    for (size_t at = 0; at < node.width; ++at) result[at] = bit(at);
  };
  const size_t size = node.operands[0].size();
  // clang-format off
  switch (node.kind) {
    case Kind::Wire: return each([&](size_t at) { return in(0, at); });
    case Kind::Not: return each([&](size_t at) { return ~in(0, at); });
    case Kind::And: return each([&](size_t at) { return in(0, at) & in(1, at); });
    case Kind::Or: return each([&](size_t at) { return in(0, at) | in(1, at); });
    case Kind::Xor: return each([&](size_t at) { return in(0, at) ^ in(1, at); });
    case Kind::Mux: return each([&](size_t at) { return in(0, 0).choose(in(1, at), in(2, at)); });
    case Kind::Register:
      return each([&](size_t at) { return in(0, 0).choose(in(1, at), values_[node.first + at]) & ~in(2, 0); });
    default: each([](size_t) { return Slice(); });
  }
  // clang-format on
  if (node.kind == Kind::Pick) {
    for (size_t way = 0; way < size; ++way)
      each([&](size_t at) { return result[at] | (in(0, way) & in(way + 1, at)); });
  } else if (node.kind == Kind::Sum) {
    for (size_t row = 0; row < node.operands.size(); ++row)
      add_row(result, node.width, node.operands[row], values_[1], node.negative[row]);
  } else if (node.kind == Kind::Mul) {
    const bool is_signed = !node.negative.empty();
    std::vector<uint32_t> other = node.operands[1];
    if (is_signed) other.resize(node.width, other.back());
    for (size_t row = 0; row < std::min<size_t>(size, node.width); ++row)
      add_row(result + row, node.width - row, other, in(0, row), is_signed && row + 1 == size);
  } else {
    const bool orders = node.kind == Kind::Less;
    *result = Slice::all(!orders);
    for (size_t at = 0; at < size; ++at)
      *result = (in(0, at) ^ in(1, at)).choose(orders ? in(1, at) : Slice(), *result);
  }
}

bool Circuit::update(const Node& node, const Slice* result, Counter& toggles) {
  Slice any;
  Slice* const values = &values_[node.first];
  for (size_t at = 0; at < node.width; ++at) {
    const Slice toggled = values[at] ^ result[at];
    values[at] = result[at];
    toggles.add(toggled);
    any = any | toggled;
  }
  return any.any();
}

PQDSE_WIDEST_VECTORS void Circuit::settle() {
  for (size_t at = 0; at < nodes_.size(); ++at) {
    const Node& node = nodes_[at];
    if (!is_gate(node.kind)) continue;
    if (!is_fresh_ && std::ranges::none_of(node.inputs, [&](uint32_t input) { return changed_[input]; }))
      continue;
    evaluate(node, scratch_.data());
    changed_[at] = update(node, scratch_.data(), gate_toggles);
  }
  std::ranges::fill(changed_, 0);
  is_fresh_ = false;
}

PQDSE_WIDEST_VECTORS void Circuit::clock() {
  std::vector<std::pair<size_t, const Slice*>> taking;
  Slice* next = scratch_.data();
  for (size_t at = 0; at < nodes_.size(); ++at) {
    const Node& node = nodes_[at];
    if (node.kind != Kind::Register || !(values_[node.operands[0][0]] | values_[node.operands[2][0]]).any())
      continue;
    evaluate(node, next);
    taking.emplace_back(at, std::exchange(next, next + node.width));
  }
  for (const auto& [at, result] : taking) changed_[at] = update(nodes_[at], result, register_toggles);
}

}  // namespace pqdse::leakage
