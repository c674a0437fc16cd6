#include "engine/static/design.hpp"

#include <cstdio>

#include "engine/logic/cost.hpp"
#include "engine/masking/scheme.hpp"
#include "engine/static/handover.hpp"
#include "engine/static/replay.hpp"

namespace pqdse::compiler {
namespace {

constexpr int kMaxSchedules = 10, kMaxSharings = 5;
// A schedule that overshot is tried again with this much less than its excess, lest it end the same.
constexpr double kTighteningNs = 0.05;
// Ports limit a region if enough of them would bring its interval down to this share.
constexpr double kWorthwhile = 0.75;
// A crossbar grows with the square of the requests that it takes in one cycle.
constexpr uint64_t kMaxCrosspoints = 1 << 15;
// The datapaths that a compiler keeps have about 100 bytes for each bit.
constexpr size_t kMaxRememberedBits = 1 << 19;

// The code before an inner loop and the code after it take a cycle each, at least.
constexpr int64_t kRegionsRoundLoop = 2;

// In one run of a loop. One whose length varies is taken to halve or double, as a transform's does, with more
// of the short runs. Their mean is then the logarithm of the longest.
int64_t likely_passes(const Loop& loop, uint32_t lanes) {
  const uint64_t trips =
      loop.trip_count ? loop.trip_count : std::bit_width(loop.max_trips ? loop.max_trips : UINT32_MAX);
  return (trips + lanes - 1) / lanes;
}

// A bit for each byte that a load from the SRAM reads whenever it is made.
uint32_t bytes_read_by(const Request& load) {
  const BitView enables = load.cell->operands[Request::kIndex];
  uint32_t bytes = 0;
  for (size_t at = 0; at < enables.size(); ++at) bytes |= uint32_t{enables[at] == 1} << at;
  return bytes;
}

// Those of a nest's inner loop that can go to any bank. Lanes that are known to be neighbours often have a
// bank each, or share one request.
size_t scattered_requests(const Datapath& datapath, const Body& body, const Memories& memories) {
  const ControlFlow& flow = datapath.flow;
  return std::ranges::count_if(body.requests, [&](const Request& request) {
    const uint32_t block = flow.nodes[request.node].block;
    return datapath.analysis.code.blocks[block].loop != flow.regions[body.region].outer &&
           (request.bank() == kNone || memories[request.array].in_sram());
  });
}

// Whether `known` grew.
bool raise(double& known, double measured) {
  return measured > std::exchange(known, std::max(known, measured));
}

}  // namespace

std::shared_ptr<const Datapath> Compiler::datapath(const Shape& shape, const Nestings& nestings,
                                                   uint32_t rows) const {
  std::unique_lock lock(mutex_);
  for (auto each = recent_.rbegin(); each != recent_.rend(); ++each) {
    if ((*each)->serves(shape.unroll, nestings, shape.memories, rows)) return *each;
  }
  lock.unlock();
  analysis.check();
  auto made = std::make_shared<const Datapath>(analysis, gates, shape.unroll, nestings, shape.memories, rows);
  lock.lock();
  size_t bits = made->positions.size();
  auto oldest = recent_.end();
  while (oldest != recent_.begin() && (bits += oldest[-1]->positions.size()) < kMaxRememberedBits) --oldest;
  recent_.erase(recent_.begin(), oldest);
  return recent_.emplace_back(std::move(made));
}

Design::Design(const Compiler& compiler, Shape given) : compiler(compiler), shape(std::move(given)) {
  for (const Window& window : compiler.analysis.code.program.windows) {
    if (!window.is_volatile || shape.memories[window.array].outside()) continue;
    throw InputError("'" + window.name +
                     "' is volatile, and nothing outside would see each access to the block's " +
                     "own banks. Set memory." + shape.memories[window.array].name + "=shared or cache.");
  }
  Nestings nestings(compiler.analysis.code.loops.size(), shape.pipelining ? Nesting::Packed : Nesting::Apart);
  while (!build(nestings)) schedules.clear();
}

// Returns false if it gave up flattening or packing some nest, and must start again.
bool Design::build(Nestings& nestings) {
  const Gates& gates = compiler.gates;
  const Memories& memories = shape.memories;
  const double period = shape.clock_ns * (1 - kClockMargin), room = period - register_delay(gates);
  const uint32_t rows = rows_per_cycle(gates, period);
  core.reset();
  datapath = compiler.datapath(shape, nestings, rows);
  check_crossbars();
  const PortPools pools(datapath->logic->bodies, memories);
  delays_ = {room, datapath->delays, 0, std::vector<double>(memories.size()),
             std::vector<double>(memories.size(), compiler.sram_access_ns)};
  // The multiplexer, the buffers of its selects, and those of the operator's further loads.
  delays_.turn =
      gates.delay(Element::Pick, 8) + gates.delay(Element::Buffer, 64) + gates.delay(Element::Buffer, 16);
  Paths paths;
  // The logic round the memories depends on the schedule, so its delays are taken from the last try.
  for (int attempt = 0; attempt < kMaxSchedules; ++attempt) {
    std::vector<Schedule> next;
    for (const RegionGraph& graph : datapath->regions.graphs)
      next.push_back(schedule(graph, memories, pools, delays_, shape.pipelining, shape.operators));
    if (shape.pipelining && !compiler.analysis.masked) overlap_regions(*datapath, memories, next);
    if (next != schedules) {
      if (!keeps_nestings(nestings, next, rows)) return false;
      schedules = std::move(next);
      core.reset();
      core = std::make_unique<Core>(*datapath, memories, pools, schedules, rows);
      paths = core->paths(gates, compiler.sram_access_ns);
    }
    critical_path_ns = paths.longest + register_delay(gates);
    if (paths.longest <= room) {
      if (!compiler.analysis.masked) share(pools, rows, room);  // shares must never meet in one operator
      return true;
    }
    // No schedule splits the logic round a memory, but another may need less of it.
    const auto is_too_slow = [&](uint32_t array) {
      return std::max(paths.tails[core->ports.sections[array]], paths.responses[array]) > room;
    };
    if (attempt > 1 && std::any_of(datapath->used.begin(), datapath->used.end(), is_too_slow)) break;
    bool learnt = raise(delays_.control, paths.tails[Module::kControl]);
    for (uint32_t array = 0; array < memories.size(); ++array) {
      if (core->ports.sections[array] == kNone) continue;
      learnt |= raise(delays_.request[array], paths.tails[core->ports.sections[array]]);
      learnt |= raise(delays_.response[array], paths.responses[array]);
    }
    if (!learnt) delays_.budget = delays_.budget - paths.longest + room - kTighteningNs;
  }
  const std::vector<Region>& regions = datapath->flow.regions;
  if (std::all_of(regions.begin(), regions.end(), [](const Region& each) { return each.outer == kNone; }))
    refuse_clock();
  const bool packs = std::ranges::count(nestings, Nesting::Packed) &&
                     std::ranges::count(datapath->flow.suited, Nesting::Packed);
  for (Nesting& each : nestings) each = std::min(each, packs ? Nesting::Flattened : Nesting::Apart);
  return false;
}

// The delays of merged cells are estimates, so the result is timed. If it is too slow, less is merged.
void Design::share(const PortPools& pools, uint32_t rows, double room) {
  const Gates& gates = compiler.gates;
  double reserve = 0;
  for (int attempt = 0; attempt < kMaxSharings && core->share(gates, compiler.sram_access_ns, room - reserve);
       ++attempt) {
    const double longest = core->paths(gates, compiler.sram_access_ns).longest;
    if (longest <= room) {
      critical_path_ns = longest + register_delay(gates);
      return;
    }
    reserve = 2 * reserve + longest - room + kTighteningNs / 2;
    core.reset();
    core = std::make_unique<Core>(*datapath, shape.memories, pools, schedules, rows);
  }
}

// Flattening can lengthen the interval. A nest stays flattened only if that costs less than draining would,
// and packed only if it costs nothing.
bool Design::keeps_nestings(Nestings& nestings, const std::vector<Schedule>& tried, uint32_t rows) const {
  bool keeps = true;
  for (size_t number = 0; number < tried.size(); ++number) {
    const Body& body = datapath->logic->bodies[number];
    const Region& nest = datapath->flow.regions[body.region];
    const int64_t interval = tried[number].interval;
    if (nest.outer == kNone) continue;
    const bool is_packed =
        std::min(nestings[nest.outer], datapath->flow.suited[nest.outer]) == Nesting::Packed;
    if (!is_packed && interval == 1) continue;
    const Nesting less = is_packed ? Nesting::Flattened : Nesting::Apart;
    const auto plain = compiler.datapath(shape, Nestings(nestings.size(), less), rows);
    const PortPools pools(plain->logic->bodies, shape.memories);
    Delays delays = delays_;
    delays.cells = plain->delays;
    const int64_t passes = likely_passes(compiler.analysis.code.loops[nest.loop], nest.lanes);
    for (const RegionGraph& graph : plain->regions.graphs) {
      if (plain->flow.regions[graph.body.region].loop != nest.loop) continue;
      const Schedule other = schedule(graph, shape.memories, pools, delays, true, shape.operators);
      const int64_t drained = (passes - 1) * other.interval + other.length + kRegionsRoundLoop;
      const bool is_free =
          other.interval >= interval && scattered_requests(*plain, graph.body, shape.memories) >=
                                            scattered_requests(*datapath, body, shape.memories);
      if (is_packed ? is_free : drained >= passes * interval) continue;
      nestings[nest.outer] = less;
      keeps = false;
    }
  }
  return keeps;
}

// Ports are the limit only if more of them would help: a recurrence may be just as slow.
Bottleneck Design::bottleneck(size_t number) const {
  const RegionGraph& graph = datapath->regions.graphs.at(number);
  const int32_t interval = schedules[number].interval;
  if (interval == 1) return Bottleneck::Lanes;
  if (turns_at_operators(graph, shape.operators) > kWorthwhile * interval) return Bottleneck::Lanes;
  const PortPools pools(datapath->logic->bodies, shape.memories);
  if (allows_with_ample_ports(graph, shape.memories, pools, delays_, shape.pipelining,
                              kWorthwhile * interval))
    return Bottleneck::Ports;
  return shape.pipelining && graph.body.again() ? Bottleneck::Recurrence : Bottleneck::Lanes;
}

void Design::check_crossbars() const {
  for (const RegionGraph& graph : datapath->regions.graphs) {
    for (const std::vector<uint32_t>& numbers : graph.by_array) {
      const std::vector<Request>& requests = graph.body.requests;
      const Memory& memory = shape.memories[requests[numbers[0]].array];
      if (memory.in_sram()) continue;
      const uint64_t ports = uint64_t{memory.banks} * memory.ports;
      const auto roams = [&](uint32_t at) { return requests[at].bank() == kNone; };
      const uint64_t inputs = std::min<uint64_t>(std::count_if(numbers.begin(), numbers.end(), roams), ports);
      if (inputs * ports <= kMaxCrosspoints) continue;
      throw InputError(std::string(requests[numbers[0]].cell->origin.place) + ": the banks of '" +
                       memory.name + "' need a crossbar of " + std::to_string(inputs) + " by " +
                       std::to_string(ports) +
                       ", over the limit of 32,768 crosspoints. Lower `banks` or `unroll`.");
    }
  }
}

// Names the slowest operator or access.
void Design::refuse_clock() const {
  std::pair<double, std::string_view> slowest(-1, compiler.analysis.code.top.name);
  const auto suspect = [&](double delay, const Cell& cell) {
    if (*cell.origin.place) slowest = std::max(slowest, {delay, cell.origin.place});
  };
  for (const Cell* cell : datapath->logic.live.cells()) suspect(delays_.cells[cell->id], *cell);
  for (const Body& body : datapath->logic->bodies) {
    for (const Request& request : body.requests)
      suspect(std::max(delays_.request[request.array], delays_.response[request.array]), *request.cell);
  }
  char reason[256];
  std::snprintf(
      reason, sizeof reason,
      ": this cannot be split to fit a clock of %g ns. The longest path is %.2f ns, and %.0f%% of the "
      "period is kept in reserve. Raise clock_ns.",
      shape.clock_ns, critical_path_ns, 100 * kClockMargin);
  throw InputError(std::string(slowest.second) + reason);
}

DesignCosts Design::costs(bool clears) const {
  std::vector<Cost> sections = core->costs(compiler.gates, clears);
  DesignCosts costs{{}, compiler.gates.cost(Element::Clock, 1, core->register_bits)};
  for (const uint32_t section : core->region_sections)
    costs.regions.push_back(std::exchange(sections[section], {}));
  for (const Cost& cost : sections) costs.rest += cost;
  return costs;
}

std::vector<double> Design::reuse_energies_pj() const {
  std::vector<double> energies(schedules.size());
  for (const auto [id, body, times] : core->reuses) {
    if (core->live.has_cell(id))
      energies[body] += times * cell_cost(compiler.gates, core->live.cell(id)).energy_pj;
  }
  return energies;
}

StaticPlan Design::plan() const {
  const ControlFlow& flow = datapath->flow;
  StaticPlan plan{{}, {}, {}, shape.clock_ns};
  plan.regions.resize(flow.regions.size());
  plan.storage.resize(shape.memories.size(), Storage::Registers);
  for (const uint32_t array : datapath->used) plan.storage[array] = shape.memories[array].storage;
  plan.families = datapath->logic->families;
  for (uint32_t at = 0; at < flow.nodes.size(); ++at) {
    const Node& node = flow.nodes[at];
    plan.nodes.push_back({node.block, node.region, {}, {}});
  }
  for (size_t number = 0; number < schedules.size(); ++number) {
    const RegionGraph& graph = datapath->regions.graphs[number];
    const Schedule& schedule = schedules[number];
    plan.regions[graph.body.region] = {static_cast<uint32_t>(schedule.length),
                                       static_cast<uint32_t>(schedule.interval),
                                       static_cast<uint32_t>(schedule.overlap)};
    for (const auto& [source, target] : graph.body.edges) plan.nodes[source].successors.push_back(target);
    for (size_t at = 0; at < graph.body.requests.size(); ++at) {
      const Request& request = graph.body.requests[at];
      const uint32_t step = schedule.times[graph.of_request[at]], slot = schedule.slots[at].number;
      const std::vector<uint32_t>& followers = core->ports.followers[request.array];
      const auto add = [&](const Request& word, uint32_t bytes) {
        plan.nodes[word.node].requests.push_back({word.position, word.array, word.skip, step, slot,
                                                  word.store, std::ranges::binary_search(followers, slot),
                                                  bytes});
        if (const masking::Scheme* masked = compiler.analysis.masked)
          plan.nodes[word.node].requests.back().traced = masked->first_shares[word.array];
      };
      const Memory& memory = shape.memories[request.array];
      add(request,
          memory.in_sram() && !request.store ? bytes_read_by(request) : (1U << memory.word_bytes) - 1);
      for (const Request& rider : request.riders) add(rider, (1U << memory.word_bytes) - 1);
    }
  }
  return plan;
}

}  // namespace pqdse::compiler
