#include "engine/static/core.hpp"

#include "engine/logic/cost.hpp"
#include "engine/masking/scheme.hpp"

namespace pqdse::compiler {
namespace {

// Synthesis leaves a net with no more loads than this unbuffered.
constexpr uint32_t kUnbufferedLoads = 10;

// A path ends at a register.
View<uint32_t> timed_inputs(const Liveness& live, uint32_t id) {
  return live.cell(id).kind == Kind::Register ? View<uint32_t>() : live.inputs(id);
}

Cost clearing_cost(const Gates& gates, const Cell& cell) {
  if (cell.kind != Kind::Register || cell.operands[2][0] != 0) return {};
  const size_t flops = distinct(cell.operands[1]).size();
  Cost cost = gates.cost(Element::And, flops, flops);
  return cost += gates.cost(Element::Buffer, 64, flops);
}

// The code of the first assumption that is broken, or 0.
Bits error_code(Module& module, std::vector<Failure> failures) {
  std::stable_sort(failures.begin(), failures.end(),
                   [](Failure a, Failure b) { return a.assumption < b.assumption; });
  Bits codes, broken, ways;
  for (size_t at = 0; at < failures.size(); ++at) {
    ways.push_back(failures[at].broken);
    if (at + 1 < failures.size() && failures[at + 1].assumption == failures[at].assumption) continue;
    codes.push_back(failures[at].assumption + 1);
    broken.push_back(module.any(ways));
    ways.clear();
  }
  broken = module.first(broken);
  Bits error;
  for (size_t place = 0; !codes.empty() && codes.back() >> place; ++place) {
    Bits setting;
    for (size_t at = 0; at < codes.size(); ++at) setting.push_back(codes[at] >> place & 1 ? broken[at] : 0);
    error.push_back(module.any(setting));
  }
  return error;
}

// Each after its inputs.
std::vector<uint32_t> in_timing_order(const Liveness& live, size_t cell_count) {
  std::vector<uint32_t> order;
  order.reserve(live.cells().size());
  std::vector<uint8_t> seen(cell_count);
  std::vector<std::pair<uint32_t, View<uint32_t>>> stack;
  const auto visit = [&](uint32_t id) {
    if (!std::exchange(seen[id], 1)) stack.emplace_back(id, timed_inputs(live, id));
  };
  for (const Cell* cell : live.cells()) {
    for (visit(cell->id); !stack.empty();) {
      auto& [id, inputs] = stack.back();
      if (inputs.empty()) {
        order.push_back(id);
        stack.pop_back();
      } else {
        visit(std::exchange(inputs, inputs.from(1))[0]);
      }
    }
  }
  return order;
}

}  // namespace

Core::Core(const Datapath& datapath, const Memories& memories, const PortPools& pools,
           const std::vector<Schedule>& schedules, uint32_t rows)
    : module(rows), used(datapath.used) {
  module.reserve(2 * datapath.logic.live.cells().size(), datapath.positions.size());
  const Bit start = module.input("start", 1)[0];
  std::vector<BitView> arguments;
  for (const Cell* cell : datapath.logic->arguments) {
    const std::string name = "argument" + std::to_string(arguments.size());
    argument_bits.push_back(
        arguments.emplace_back(cell ? module.input(name, cell->bits.size()) : BitView()).size());
  }
  Pipelines pipelines(module, datapath, memories, pools, schedules, arguments);
  Bit finish = pipelines.connect_stages(start), ending = 0;
  region_sections = std::move(pipelines.sections);
  reuses = std::move(pipelines.reuses);
  slots = std::move(pipelines.slots);
  roster_ = std::move(pipelines.roster);
  module.section(Module::kControl, "error");
  Bits error = error_code(module, pipelines.failures);
  error_bits = error.size();
  module.name("finish");
  Bits endings{finish};
  for (const Failure& failure : pipelines.failures) endings.push_back(failure.broken);
  finish = module.any(endings);
  Cell* strayed = nullptr;
  if (std::ranges::any_of(
          used, [&](uint32_t at) { return memories[at].cached() && memories[at].bounds != Bounds::Known; }))
    strayed = &module.add_register("strayed", 1);
  if (!slots.empty() && memories[slots[0].uses[0].array].cached()) {
    // The steps that wait for the replies to the last stores. After an error the pipeline still runs in them.
    const uint32_t steps = memories[slots[0].uses[0].array].latency;
    Cell& draining = module.add_register("draining", steps);
    const Bit has_strayed = strayed ? strayed->bits[0] : 0;
    const Bit drains = error_bits || strayed ? module.any(draining.bits) : 0;
    const Bit begins = module.all({module.any({finish, has_strayed}), module.not_(drains)});
    ending = module.any({drains, has_strayed});
    module.drive_on_advance(draining, joined({begins}, draining.bits.first(steps - 1)), 1, Reset::Yes);
    finish = draining.bits[steps - 1];
    if (error_bits) error = module.delayed("error", error, begins);
  }
  ports = connect_memories(module, memories, slots, ending);
  for (const auto& [array, section] : pipelines.file_sections) ports.sections[array] = section;
  module.section(Module::kControl, "finish");
  // The SRAM leaves no request under way, so a stray one ends the call in its own step.
  if (!strayed && ports.strays) {
    finish = module.any({finish, ports.strays});
    module.output("strayed", {ports.strays});
  }
  module.output("finish", {module.all({finish, ports.advance})});
  if (const Bits result = pipelines.result(); !result.empty()) {
    module.output("result", result);
    result_register_ = module.driver(result[0]);
  }
  if (error_bits) module.output("error", error);
  if (strayed) {
    module.drive_on_advance(*strayed, {module.any({strayed->bits[0], ports.strays})}, 1, Reset::Yes);
    module.output("strayed", strayed->bits);
  }
  module.connect_advance(ports.advance);
  if (!pipelines.draws.empty()) {
    randomness = masking::add_generator(module, pipelines.draws, arguments[datapath.analysis.masked->seed],
                                        start, module.all({finish, ports.advance}), rows);
  }
  find_live_cells();
}

void Core::find_live_cells() {
  Bits roots;
  for (const Port& port : module.outputs) roots.append(port.bits);
  live.find(module, roots);
  register_bits = 0;
  for (const Cell* cell : live.cells()) register_bits += cell->kind == Kind::Register ? cell->bits.size() : 0;
}

std::vector<Cost> Core::costs(const Gates& gates, bool clears) const {
  std::vector<Cost> costs(module.sections.size());
  for (const Cell* cell : live.cells()) {
    Cost& cost = costs[cell->origin.section] += cell_cost(gates, *cell);
    if (clears) cost += clearing_cost(gates, *cell);
    if (live.fan_out(cell->id) <= kUnbufferedLoads) continue;
    for (const Bit bit : cell->bits) {
      if (const uint32_t loads = live.loads(bit); loads > kUnbufferedLoads)
        cost += gates.cost(Element::Buffer, std::max(loads, 2 * kUnbufferedLoads), loads);
    }
  }
  return costs;
}

// Of what follows each cell, only the part outside the core.
Timings Core::timings(const Gates& gates, double sram_access_ns) const {
  std::vector<Timing> timings(module.cell_count());
  for (const Port& port : module.inputs) {
    if (std::string_view(port.name).ends_with("_rdata"))
      timings[module.driver(port.bits[0])].delay = sram_access_ns;
  }
  for (const Hold& hold : ports.holds) {
    timings[hold.cell].delay = gates.delay(Element::Less, hold.index_bits) +
                               gates.delay(Element::Pick, std::max<size_t>(hold.slots, 2)) +
                               3 * gates.delay(Element::And) + gates.delay(Element::Buffer, 16);
  }
  for (const Bit bit : ports.multiplexed) timings[module.driver(bit)].after = gates.delay(Element::Mux);
  std::vector<uint32_t> order = in_timing_order(live, timings.size());
  for (const uint32_t id : order) {
    Timing& timing = timings[id];
    timing.delay += cell_delay(gates, live.cell(id), live.fan_out(id));
    for (const uint32_t input : timed_inputs(live, id))
      timing.arrival = std::max(timing.arrival, timings[input].arrival);
    timing.arrival += timing.delay;
  }
  return {std::move(timings), std::move(order)};
}

Paths Core::paths(const Gates& gates, double sram_access_ns) const {
  auto [timings, order] = this->timings(gates, sram_access_ns);
  Paths paths{0, std::vector<double>(ports.sections.size()), std::vector<double>(module.sections.size())};
  for (const uint32_t id : order)
    paths.longest = std::max(paths.longest, timings[id].arrival + timings[id].after);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Cell& cell = live.cell(*id);
    if (cell.kind == Kind::Wire || timed_inputs(live, *id).empty()) continue;
    const double tail = timings[*id].after + timings[*id].delay;
    paths.tails[cell.origin.section] = std::max(paths.tails[cell.origin.section], tail);
    for (const uint32_t input : live.inputs(*id)) timings[input].after = std::max(timings[input].after, tail);
  }
  for (const Slot& slot : slots) {
    for (const auto& [array, wire] : slot.loaded)
      paths.responses[array] = std::max(paths.responses[array], timings[wire->id].arrival);
  }
  return paths;
}

}  // namespace pqdse::compiler
