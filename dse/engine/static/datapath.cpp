#include "engine/static/datapath.hpp"

#include "engine/logic/cost.hpp"
#include "engine/masking/pass.hpp"

namespace pqdse::compiler {
namespace {

// Multiplexers and registers would eat up what is saved by taking turns at a smaller operator.
constexpr size_t kSmallestLargeAdder = 24;
// One that is idle anyway needs no registers to wait in, so it pays sooner.
constexpr size_t kSmallestSharedAdder = 12;

// Operations are of one kind if one operator could do each of them. The parts of one product, or the steps of
// one division, are of different kinds, so that they make one operator together.
void find_kinds(RegionGraph& graph, const Gates& gates) {
  const auto adder_um2 = [&](size_t width) { return gates.cost(Element::Add, width, width).area_um2; };
  std::map<std::vector<size_t>, uint32_t> kinds;
  const char* instruction = nullptr;
  size_t parts[2] = {};
  for (Operation& operation : graph.operations) {
    const Cell& cell = *operation.cell;
    if (std::exchange(instruction, cell.origin.name.stem) != cell.origin.name.stem) parts[0] = parts[1] = 0;
    const bool is_sum = cell.kind == Kind::Sum;
    if (!is_sum && cell.kind != Kind::Mul) continue;
    const double area = cell_cost(gates, cell).area_um2;
    operation.worth_sharing = area >= adder_um2(kSmallestSharedAdder);
    if (area < adder_um2(kSmallestLargeAdder)) continue;
    std::vector<size_t> shape;
    for (size_t term = 0; is_sum && term < cell.operands.size(); ++term) {
      if (!is_constant(cell.operands[term]))
        shape.push_back(2 * trailing_zeros(cell.operands[term]) + cell.negative[term]);
    }
    std::ranges::sort(shape);
    shape.insert(shape.end(),
                 {parts[is_sum]++, is_sum ? std::bit_ceil(cell.bits.size()) : cell.negative.size()});
    operation.kind = kinds.try_emplace(std::move(shape), kinds.size()).first->second;
    graph.kind_counts.resize(kinds.size());
    ++graph.kind_counts[operation.kind];
  }
}

}  // namespace

Datapath::Datapath(const Analysis& analysis, const Gates& gates, const std::vector<uint32_t>& unroll,
                   const Nestings& nestings, const Memories& memories, uint32_t rows)
    : analysis(analysis),
      flow(analysis.code, analysis.calls, unroll, nestings),
      logic(analysis, flow, memories, rows),
      regions(analysis.code, flow, logic),
      delays(logic->logic.cell_count()),
      positions(logic->logic.bit_count()),
      unroll_(unroll),
      nestings_(nestings),
      memories_(memories) {
  for (const Cell* cell : logic.live.cells()) {
    delays[cell->id] = cell_delay(gates, *cell, logic.live.fan_out(cell->id));
    const BitView bits = cell->kind == Kind::Variable ? logic->logic.cell(cell->id).bits : cell->bits;
    for (uint32_t at = 0; at < bits.size(); ++at) positions[bits[at]] = at;
  }
  if (analysis.masked) masking::keep_gadgets_whole(logic.live, gates, delays);
  for (RegionGraph& graph : regions.graphs) find_kinds(graph, gates);
  std::vector<bool> is_used(memories.size());
  for (const Body& body : logic->bodies) {
    for (const Request& request : body.requests) is_used[request.array] = true;
  }
  for (uint32_t array = 0; array < memories.size(); ++array) {
    if (is_used[memories[array].family] && !logic->is_file(array)) used.push_back(array);
  }
}

bool Datapath::serves(const std::vector<uint32_t>& unroll, const Nestings& nestings, const Memories& memories,
                      uint32_t rows) const {
  for (size_t loop = 0; loop < nestings.size(); ++loop) {
    if (std::min(nestings[loop], flow.suited[loop]) != std::min(nestings_[loop], flow.suited[loop]))
      return false;
  }
  const auto same_banks = [](const Memory& a, const Memory& b) {
    return a.banks == b.banks && a.bank_map == b.bank_map && a.in_sram() == b.in_sram() &&
           a.sram.port_bytes == b.sram.port_bytes;
  };
  return unroll == unroll_ && logic->logic.is_same_with(rows) &&
         std::equal(memories.begin(), memories.end(), memories_.begin(), memories_.end(), same_banks);
}

}  // namespace pqdse::compiler
