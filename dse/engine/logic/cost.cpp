#include "engine/logic/cost.hpp"

#include "engine/logic/arithmetic.hpp"

namespace pqdse::logic {
namespace {

Element gate_of(Kind kind) {
  return kind == Kind::Not ? Element::Not : kind == Kind::Xor ? Element::Xor : Element::And;
}

// The signals in each column.
Bits heights(Operands rows) {
  Bits counts(rows[0].size(), 0);
  for (const BitView row : rows) {
    for (size_t at = 0; at < row.size(); ++at) counts[at] += is_signal(row[at]);
  }
  return counts;
}

double count(BitView numbers, uint32_t number) { return std::count(numbers.begin(), numbers.end(), number); }

// The longer and the shorter operand of a product.
std::pair<size_t, size_t> sides(const Cell& cell) {
  const size_t a = significant(cell.operands[0]).size(), b = significant(cell.operands[1]).size();
  return {std::max(a, b), std::min(a, b)};
}

}  // namespace

uint32_t tree_levels(size_t rows) {
  uint32_t levels = 0;
  for (; rows > 2; ++levels) rows -= rows / 3;
  return levels;
}

double adder_delay(const Gates& gates, size_t rows, size_t width) {
  return tree_levels(rows) * gates.delay(Element::FullAdder) + gates.delay(Element::Add, width);
}

Cost cell_cost(const Gates& gates, const Cell& cell) {
  const size_t width = cell.bits.size();
  const Operands operands = cell.operands;
  Cost cost;
  const auto add = [&](Element element, size_t size, double bits) {
    cost += gates.cost(element, size, bits);
  };
  switch (cell.kind) {
    case Kind::Not:
    case Kind::And:
    case Kind::Or:
    case Kind::Xor:
      add(gate_of(cell.kind), width, width);
      break;
    case Kind::Mux: {
      const Bits signals = heights(operands.from(1));
      add(Element::Mux, width, count(signals, 2));
      add(Element::And, width, count(signals, 1));
      break;
    }
    case Kind::Pick:
      for (const BitView value : operands.from(1)) {
        add(Element::Pick, operands[0].size(), std::count_if(value.begin(), value.end(), is_signal));
        add(Element::EqualConstant, operands[0].size(), count(value, 1));
      }
      break;
    case Kind::Sum: {
      // Full adders bring each column down to two bits, and one carry-propagate adder ends it.
      uint32_t carries = 0, full_adders = 0, single = 0, paired = 0;
      for (uint32_t height : heights(operands)) {
        height += carries;
        full_adders += carries = height ? (height - 1) / 2 : 0;
        single += height == 1;
        paired += height > 1;
      }
      add(Element::FullAdder, width, full_adders);
      add(Element::Increment, width, single);
      add(Element::Add, width, paired);
      break;
    }
    case Kind::Mul: {
      const auto [a, b] = sides(cell);
      size_t products = 0;
      for (size_t row = 0; row < std::min(b, width); ++row) products += std::min(a, width - row);
      add(Element::PartialProduct, b, products);
      break;
    }
    case Kind::Equal:
    case Kind::Less: {
      const size_t size = operands[0].size();
      const double pairs = count(heights(operands), 2);
      add(cell.kind == Kind::Equal ? Element::Equal : Element::Less, size, pairs);
      add(cell.kind == Kind::Equal ? Element::EqualConstant : Element::And, size, size - pairs);
      break;
    }
    case Kind::Register: {
      const size_t flops = distinct(operands[1]).size();
      add(Element::Register, flops, flops);
      if (operands[0][0] != 1) add(Element::Mux, flops, flops);
      if (operands[2][0] != 0) add(Element::And, flops, flops);
      break;
    }
    default:
      break;
  }
  return cost;
}

double cell_delay(const Gates& gates, const Cell& cell, uint32_t fan_out) {
  const size_t width = cell.bits.size();
  const Operands operands = cell.operands;
  double delay = 0;
  switch (cell.kind) {
    case Kind::Not:
    case Kind::And:
    case Kind::Or:
    case Kind::Xor:
      delay = gates.delay(gate_of(cell.kind));
      break;
    case Kind::Mux:
      delay = gates.delay(Element::Mux);
      break;
    case Kind::Pick:
      delay = gates.delay(Element::Pick, operands[0].size());
      break;
    case Kind::Sum: {
      const Bits columns = heights(operands);
      const size_t rows = *std::max_element(columns.begin(), columns.end());
      delay = adder_delay(gates, rows + std::any_of(operands.begin(), operands.end(), is_constant), width);
      break;
    }
    case Kind::Mul: {
      const auto [a, b] = sides(cell);
      delay = gates.delay(Element::Buffer, a) + gates.delay(Element::And) +
              adder_delay(gates, b + cell.negative.size(), width);
      break;
    }
    case Kind::Equal:
      delay =
          gates.delay(is_constant(operands[1]) ? Element::EqualConstant : Element::Equal, operands[0].size());
      break;
    case Kind::Less:
      delay = gates.delay(Element::Less, operands[0].size());
      break;
    default:
      break;
  }
  return delay + gates.delay(Element::Buffer, fan_out);
}

double register_delay(const Gates& gates) {
  return gates.delay(Element::Register) + gates.delay(Element::Mux);
}

uint32_t rows_per_cycle(const Gates& gates, double clock_ns) {
  const double room =
      clock_ns - register_delay(gates) - gates.delay(Element::Buffer, 64) - gates.delay(Element::And);
  uint32_t rows = 2;
  // One more level of full adders takes half as many rows again.
  while (rows < Arithmetic::kMaxRows && adder_delay(gates, rows + 1, 64) <= room) rows += rows / 2;
  return std::min(rows, Arithmetic::kMaxRows);
}

}  // namespace pqdse::logic
