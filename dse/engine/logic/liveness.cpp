#include "engine/logic/liveness.hpp"

namespace pqdse::logic {
namespace {

// Any of its outputs needs all of its inputs.
bool is_whole(Kind kind) {
  return kind == Kind::Equal || kind == Kind::Less || kind == Kind::Load || kind == Kind::Store ||
         kind == Kind::Input;
}

// An output needs every bit below it.
bool carries(Kind kind) { return kind == Kind::Sum || kind == Kind::Mul; }

// Whether this operand steers every bit of the cell.
bool is_control(Kind kind, size_t operand) {
  return kind == Kind::Register ? operand != 1 : (kind == Kind::Mux || kind == Kind::Pick) && operand == 0;
}

size_t live_width(const Cell& cell, const uint8_t* live) {
  size_t width = cell.bits.size();
  while (!live[cell.bits[width - 1]]) --width;
  return width;
}

}  // namespace

void Liveness::find(const Netlist& netlist, BitView roots) {
  live_.assign(netlist.bit_count(), 0);
  by_id_.assign(netlist.cell_count(), {});
  cells_.clear();
  inputs_.clear();
  mark(netlist, roots);
  cells_.reserve(by_id_.size());
  for (Facts& facts : by_id_) {
    if (facts.cell) facts.cell = cells_.emplace_back(trim(*facts.cell));
  }
  count_loads(netlist);
}

// Most operands are older than their cell, so sweeps from the newest cell soon settle.
void Liveness::mark(const Netlist& netlist, BitView roots) {
  std::vector<uint8_t> waiting(by_id_.size());
  uint8_t* const live = live_.data();
  live[0] = live[1] = 1;
  // By value, or every store of a byte would reload them.
  const auto need = [live, waits = waiting.data(), drivers = netlist.drivers()](Bit bit) {
    if (!live[bit]) live[bit] = waits[drivers[bit]] = 1;
  };
  for (const Bit bit : roots) need(bit);
  for (bool again = true; std::exchange(again, false);) {
    for (uint32_t id = waiting.size(); id-- > 0;) {
      if (!waiting[id]) continue;
      again = true;
      waiting[id] = 0;
      const Cell& cell = *(by_id_[id].cell = &netlist.cell(id));
      for (size_t number = 0; number < cell.operands.size(); ++number) {
        const BitView operand = cell.operands[number];
        if (is_whole(cell.kind) || is_control(cell.kind, number)) {
          for (const Bit bit : operand) need(bit);
        } else if (carries(cell.kind)) {
          for (const Bit bit : operand.first(live_width(cell, live))) need(bit);
        } else {
          // Downwards, so that a shift register settles at once.
          const uint8_t* const outputs = live + cell.bits[0];
          for (size_t at = std::min(operand.size(), cell.bits.size()); at-- > 0;) {
            if (outputs[at]) need(operand[at]);
          }
        }
      }
    }
  }
}

const Cell* Liveness::trim(const Cell& cell) {
  const uint8_t* const outputs = live_.data() + cell.bits[0];
  if (is_whole(cell.kind) || !std::memchr(outputs, 0, cell.bits.size())) return &cell;
  const size_t width = live_width(cell, live_.data());
  const bool has_gaps = !carries(cell.kind) && std::memchr(outputs, 0, width);
  const auto live_part = [&](BitView bits) {
    bits = bits.first(width);
    if (!has_gaps) return bits;
    Bits kept;
    for (size_t at = 0; at < bits.size(); ++at) {
      if (outputs[at]) kept.push_back(bits[at]);
    }
    return arena_.keep(kept);
  };
  auto* operands = arena_.allocate<BitView>(cell.operands.size());
  for (size_t at = 0; at < cell.operands.size(); ++at)
    operands[at] = is_control(cell.kind, at) ? cell.operands[at] : live_part(cell.operands[at]);
  Cell& trimmed = arena_.make(cell);
  trimmed.bits = live_part(cell.bits);
  trimmed.operands = Operands(operands, cell.operands.size());
  return &trimmed;
}

void Liveness::count_loads(const Netlist& netlist) {
  loads_.assign(live_.size(), 0);
  inputs_.reserve(3 * cells_.size());
  std::vector<uint32_t> last_user(by_id_.size());
  uint32_t* const loads = loads_.data();
  const View<uint32_t> drivers = netlist.drivers();
  for (const Cell* cell : cells_) {
    Facts& facts = by_id_[cell->id];
    facts.first_input = inputs_.size();
    for (size_t number = 0; number < cell->operands.size(); ++number) {
      const uint32_t gates = is_control(cell->kind, number) ? cell->bits.size() : 1;
      uint32_t driver = 0;
      for (const Bit bit : cell->operands[number]) {
        if (!is_signal(bit)) continue;
        loads[bit] += gates;
        if (std::exchange(driver, drivers[bit]) == drivers[bit]) continue;
        if (std::exchange(last_user[driver], cell->id) != cell->id) inputs_.push_back(driver);
      }
    }
    facts.inputs = inputs_.size() - facts.first_input;
  }
  for (const Cell* cell : cells_) {
    uint32_t most = 1;
    // Any gap has no loads.
    for (size_t bit = cell->bits[0], last = cell->bits.back(); bit <= last; ++bit)
      most = std::max(most, loads[bit]);
    by_id_[cell->id].fan_out = most;
  }
}

}  // namespace pqdse::logic
