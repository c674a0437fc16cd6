#include "engine/masking/taint.hpp"

#include <utility>

namespace pqdse::masking {
namespace {

class Taint {
 public:
  explicit Taint(const Netlist& logic) : secret(logic.bit_count()), logic_(logic) {}

  bool any(BitView bits) const {
    return std::ranges::any_of(bits, [&](Bit bit) { return secret[bit]; });
  }

  void mark(const Cell& cell) {
    for (const Bit bit : logic_.cell(cell.id).bits) mark(bit);
  }

  void spread(const Liveness& live) {
    do {
      for (const Cell* cell : live.cells()) step(*cell);
    } while (std::exchange(changed_, false));
  }

  // Spread has refused these by their lines already, so this only guards against a pass that makes new ones.
  void require_public(BitView bits) const {
    for (const Bit bit : bits) {
      if (!secret[bit]) continue;
      throw InputError(std::string(logic_.cell(logic_.driver(bit)).origin.place) +
                       ": this secret would steer the hardware, which cannot be masked.");
    }
  }

  std::vector<bool> secret;

 private:
  void mark(Bit bit) {
    changed_ |= !secret[bit];
    secret[bit] = true;
  }

  void step(const Cell& cell) {
    if (cell.kind == Kind::Load || cell.kind == Kind::Store) return;
    for (size_t number = 0; number < cell.operands.size(); ++number) {
      const BitView operand = cell.operands[number];
      if (!is_lanewise(cell.kind) || is_select(cell.kind, number)) {
        if (any(operand)) return mark(cell);
        continue;
      }
      for (size_t at = 0; at < operand.size(); ++at) {
        if (secret[operand[at]]) mark(cell.bits[at]);
      }
    }
  }

  const Netlist& logic_;
  bool changed_ = false;
};

}  // namespace

std::vector<bool> secret_bits(const Scheme& scheme, const Liveness& live, const std::vector<Key>& homes,
                              const Lowered& lowered) {
  Taint taint(lowered.logic);
  for (size_t position = 0; position < scheme.arguments.size(); ++position) {
    if (!scheme.arguments[position].empty() && lowered.arguments[position])
      taint.mark(*lowered.arguments[position]);
  }
  if (const Cell* result = lowered.variables[homes[lowered.result]]; result && scheme.result)
    taint.mark(*result);
  for (const Body& body : lowered.bodies) {
    for (const Request& request : body.requests) {
      if (!request.store && !scheme.arrays[request.array].empty()) taint.mark(*request.cell);
    }
  }
  taint.spread(live);
  for (const Body& body : lowered.bodies) {
    for (const Exit& exit : body.exits) taint.require_public({exit.predicate});
    for (const Failure& failure : body.failures) taint.require_public({failure.broken});
    for (const Request& request : body.requests) {
      const Operands operands = request.cell->operands;
      for (size_t at = 0; at < operands.size(); ++at) {
        if (at != Request::kData || scheme.arrays[request.array].empty()) taint.require_public(operands[at]);
      }
    }
  }
  for (const Cell* cell : live.cells()) {
    if (cell->kind == Kind::Pick) taint.require_public(cell->operands[0]);
  }
  return std::move(taint.secret);
}

}  // namespace pqdse::masking
