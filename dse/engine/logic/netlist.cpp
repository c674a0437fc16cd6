#include "engine/logic/netlist.hpp"

namespace pqdse::logic {

void Netlist::reserve(size_t cells, size_t bits) {
  cells_.reserve(cells);
  drivers_.resize(std::max(bits, bit_count_));
  made_ = HashIndex(cells);
}

std::string Name::text() const {
  return std::string(stem) + suffix + (number == kUnnumbered ? "" : std::to_string(number));
}

Netlist::Netlist() { declare(Kind::Input, 2); }

Cell& Netlist::declare(Kind kind, size_t width, Name name) {
  const uint32_t id = cells_.size();
  const Bit first = bit_count_;
  Bit* bits = arena_.allocate<Bit>(width);
  for (uint32_t at = 0; at < width; ++at) bits[at] = first + at;
  bit_count_ += width;
  if (bit_count_ > drivers_.size()) drivers_.resize(2 * bit_count_);
  std::fill_n(drivers_.begin() + first, width, id);
  const Cell cell{id, kind, BitView(bits, width), {}, {}, {name, origin.section, origin.place}};
  return *cells_.emplace_back(&arena_.make(cell));
}

void Netlist::connect(Cell& cell, Operands operands) {
  auto* kept = arena_.allocate<BitView>(operands.size());
  for (size_t at = 0; at < operands.size(); ++at) kept[at] = keep(operands[at]);
  cell.operands = Operands(kept, operands.size());
}

BitView Netlist::add(Kind kind, Operands operands, size_t width, BitView negative) {
  uint64_t hash = mix(static_cast<uint64_t>(kind), width);
  for (const BitView operand : operands) hash = mix(hash, operand);
  const uint32_t id = made_.find_or_add(hash, cells_.size(), [&](uint32_t other) {
    const Cell& cell = *cells_[other];
    return cell.kind == kind && cell.bits.size() == width && cell.operands == operands &&
           cell.negative == negative;
  });
  if (id == cells_.size()) {
    Cell& cell = declare(kind, width);
    connect(cell, operands);
    cell.negative = keep(negative);
  }
  ++cells_[id]->askers;
  return cells_[id]->bits;
}

}  // namespace pqdse::logic
