#include "engine/static/schedule.hpp"

#include "engine/static/bank_forecast.hpp"

namespace pqdse::compiler {
namespace {

constexpr int kMaxPlacements = 12;
constexpr int32_t kNoOverlap = 1 << 30;

// A cycle, and nanoseconds into it.
using Moment = std::pair<int32_t, double>;

// How much of one pool each cycle of an interval has taken.
class Reservations {
 public:
  void clear() { rows_.clear(); }

  // The first cycle from this one on that has a free port.
  int32_t reserve(int32_t cycle, int32_t interval, uint32_t ports) {
    const auto row_at = [&](int32_t at) -> Row& { return row(at < interval ? at : at % interval); };
    int32_t free = cycle;
    while (const int32_t full = row_at(free).full) free += full;
    while (cycle != free) cycle += std::exchange(row_at(cycle).full, free - cycle);
    Row& found = row_at(free);
    found.full = ++found.taken == ports;
    return free;
  }

  // How many were taken before.
  uint32_t take(int32_t cycle, int32_t interval) { return row(cycle % interval).taken++; }

 private:
  struct Row {
    uint32_t taken = 0;
    int32_t full = 0;  // so many cycles from this one on are known to have no port left
  };

  Row& row(size_t at) {
    if (at >= rows_.size()) rows_.resize(at + 1);
    return rows_[at];
  }

  SmallVector<Row, 8> rows_;
};

struct Placement {
  std::vector<int32_t> times, write_times;
  std::vector<int32_t> earliest;  // by operation
  std::vector<double> onsets;     // by kind of operator: the furthest into its cycle that one begins
  int32_t length = 1, decided = 0;
};

class Scheduler {
 public:
  Scheduler(const RegionGraph& graph, const Memories& memories, const PortPools& pools, const Delays& delays,
            uint32_t operators = 0)
      : graph_(graph),
        operations_(graph.operations),
        requests_(graph.body.requests),
        memories_(memories),
        pools_(pools.pools),
        delays_(delays),
        has_cache_(
            std::any_of(memories.begin(), memories.end(), [](const Memory& each) { return each.outside(); })),
        ready_(operations_.size()),
        taken_(requests_.empty() ? 0 : pools_.size()),
        operators_(operators),
        busy_(operators ? graph.kind_counts.size() : 0),
        forecast_(graph, memories) {
    for (const Request& request : requests_) pool_of_.push_back(pools.number_of(request));
  }

  Schedule run(bool pipelining) {
    const bool overlaps = pipelining && graph_.body.again();
    const int32_t fewest = std::max(cycles_for_ports(), turns_at_operators(graph_, operators_));
    Placement best, tried;
    attempt_quietly(kNoOverlap, best);
    int32_t interval = kNoOverlap;
    for (int32_t low = fewest, high = overlaps ? best.length : 0, trial = low; low < high;) {
      if (attempt_quietly(trial, tried)) {
        std::swap(best, tried);
        interval = high = trial;
      } else {
        low = trial + 1;
      }
      trial = (low + high) / 2;
    }
    if (interval != kNoOverlap) best.length = std::max(best.length, interval);
    interval = std::min(interval, best.length);
    if (graph_.body.again()) best.decided = std::max(best.decided, interval - 1);
    sink(best, interval);
    best.length += !graph_.claims.empty();  // a guard looks at requests in the cycle after them
    Schedule result{best.length, interval,    std::move(best.times), std::move(best.write_times),
                    {},          best.decided};
    // Requests of the same cycle get their slots in program order, which is the order of service.
    for (Reservations& each : taken_) each.clear();
    for (size_t at = 0; at < requests_.size(); ++at) {
      const uint32_t pool = pool_of_[at];
      result.slots.push_back({pool, taken_[pool].take(result.times[graph_.of_request[at]], interval)});
    }
    return result;
  }

  bool allows(int32_t interval, bool pipelining) {
    Placement tried;
    if (pipelining && graph_.body.again() && attempt(interval, {}, tried)) return true;
    return attempt(kNoOverlap, {}, tried) && tried.length <= interval;
  }

 private:
  int32_t cycles_for_ports() {
    uint32_t most = 1;
    for (const uint32_t pool : pool_of_)
      most = std::max(most, taken_[pool].take(0, 1) / pools_[pool].ports + 1);
    return most;
  }

  bool takes_turns(const Operation& operation) const {
    return operators_ && operation.kind != kNone && graph_.kind_counts[operation.kind] > operators_;
  }

  double delay_of(uint32_t operation) const {
    // Under a limit, even an operator that is alone in its region leaves time for other regions to share it.
    const bool is_shared = operators_ && operations_[operation].worth_sharing;
    return delays_.cells[operations_[operation].id] + (is_shared ? delays_.turn : 0);
  }

  // The first moment at which the inputs are there and `delay` still fits into the cycle.
  Moment start(Operations inputs, double delay) const {
    Moment latest;
    for (const uint32_t input : inputs) latest = std::max(latest, ready_[input]);
    return latest.second > 0 && latest.second + delay > delays_.budget ? Moment(latest.first + 1, 0) : latest;
  }

  // Everything as soon as possible, in program order.
  void place(int32_t interval, Placement& placement) {
    std::vector<int32_t>& times = placement.times;
    for (Reservations& each : taken_) each.clear();
    for (Reservations& each : busy_) each.clear();
    forecast_.clear();
    for (uint32_t at = 0; at < operations_.size(); ++at) {
      const Operation& operation = operations_[at];
      if (operation.is_variable) {
        ready_[at] = {placement.earliest[at], delay_of(at)};
      } else if (operation.request == kNone) {
        const auto [cycle, time] = start(operation.inputs, delay_of(at));
        times[at] =
            takes_turns(operation) ? busy_[operation.kind].reserve(cycle, interval, operators_) : cycle;
        double onset = times[at] == cycle ? time : 0;
        // Once they share an operator, the latest input of any of them leads to the users of all.
        if (takes_turns(operation))
          onset = placement.onsets[operation.kind] = std::max(placement.onsets[operation.kind], onset);
        ready_[at] = {times[at], onset + delay_of(at)};
        if (operation.is_fence) ready_[at] = {cycle + 1, 0};
      } else {
        const Request& request = requests_[operation.request];
        int32_t cycle =
            std::max(start(operation.inputs, delays_.request[request.array]).first, placement.earliest[at]);
        const int32_t latency = latency_before(request, memories_);
        for (const uint32_t before : operation.follows) cycle = std::max(cycle, times[before] + latency);
        for (const uint32_t before : has_cache_ ? operation.follows_if_cached : Operations())
          cycle = std::max(cycle, times[before] + !requests_[operations_[before].request].store);
        if (operation.last_volatile != kNone) cycle = std::max(cycle, times[operation.last_volatile] + 1);
        if (forecasts_) cycle = forecast_.place(operation.request, cycle, interval);
        const uint32_t pool = pool_of_[operation.request];
        times[at] = taken_[pool].reserve(cycle, interval, pools_[pool].ports);
        ready_[at] = {times[at] + memories_[request.array].latency,
                      delays_.response[request.array] + delay_of(at)};
      }
    }
  }

  // A bank map keeps the accesses of one pass apart, not those of different passes.
  bool attempt_abreast(Placement& placement) {
    std::vector<std::vector<uint32_t>> groups;
    for (const std::vector<uint32_t>& requests : graph_.by_array) {
      const Pool& pool = pools_[pool_of_[requests[0]]];
      if (pool.array == kCache || pool.bank != kNone) continue;
      groups.resize(groups.size() + 2);
      for (const uint32_t at : requests)
        groups.rbegin()[requests_[at].store].push_back(graph_.of_request[at]);
    }
    std::vector<Precedence> wishes;
    for (const std::vector<uint32_t>& alike : groups) {
      if (alike.size() > 1) wishes.push_back({alike, alike, 0, 0});
    }
    return !wishes.empty() && attempt(1, wishes, placement);
  }

  // A conflict in the SRAM costs a cycle too, but only if it is forecast rightly, so the interval comes
  // first.
  bool attempt_quietly(int32_t interval, Placement& placement) {
    for (const bool forecasts : {true, false}) {
      if (forecasts && forecast_.empty()) continue;
      forecasts_ = forecasts;
      if ((interval == 1 && attempt_abreast(placement)) || attempt(interval, {}, placement)) return true;
    }
    return false;
  }

  // Hold back whatever would run ahead of the pass before, until nothing does.
  bool attempt(int32_t interval, View<Precedence> wishes, Placement& placement) {
    auto& [times, writes, earliest, onsets, length, decided] = placement;
    onsets.assign(busy_.size(), 0);
    times.assign(operations_.size(), 0);
    earliest.assign(operations_.size(), 0);
    writes.resize(graph_.write_inputs.size());
    for (int round = 0; round < kMaxPlacements; ++round) {
      place(interval, placement);
      if (round == 0 && std::ranges::any_of(onsets, std::identity())) place(interval, placement);
      if (start(graph_.again, delays_.control).first >= interval) return false;
      for (size_t at = 0; at < writes.size(); ++at)
        writes[at] = start(graph_.write_inputs[at], delays_.control).first;
      if (interval != kNoOverlap && hold_back(interval, wishes, placement)) continue;
      decided = start(graph_.exiting, delays_.control).first;
      length = start(graph_.leaving, delays_.control).first;
      for (const int32_t cycle : times) length = std::max(length, cycle);
      for (const int32_t cycle : writes) length = std::max(length, cycle);
      ++length;
      return true;
    }
    return false;
  }

  // Whether anything was too early.
  bool hold_back(int64_t interval, View<Precedence> wishes, Placement& placement) const {
    bool any = false;
    const auto hold = [&](uint32_t operation, int32_t cycle, int64_t bound) {
      if (cycle >= bound) return;
      placement.earliest[operation] = std::max<int64_t>(placement.earliest[operation], bound);
      any = true;
    };
    for (uint32_t at = 0; at < operations_.size(); ++at) {
      const uint32_t write = operations_[at].write;
      if (write != kNone) hold(at, ready_[at].first, placement.write_times[write] + 1 - interval);
    }
    for (const View<Precedence> rules : {View<Precedence>(graph_.carried), wishes}) {
      for (const Precedence& rule : rules) {
        if (rule.if_cached && !has_cache_) continue;
        int32_t last = 0;
        for (const uint32_t earlier : rule.earlier) last = std::max(last, placement.times[earlier]);
        for (const uint32_t later : rule.later)
          hold(later, placement.times[later], last + rule.latency - rule.distance * interval);
      }
    }
    return any;
  }

  // Save registers: move a cell towards its users if its inputs are no wider than its result.
  void sink(Placement& placement, int32_t interval) const {
    std::vector<int32_t>& times = placement.times;
    for (uint32_t at = 0; at < operations_.size(); ++at) {
      for (const uint32_t source : operations_[at].inputs) {
        if (operations_[source].write == kNone) continue;
        int32_t& written = placement.write_times[operations_[source].write];
        written = std::max(written, std::min(times[at], placement.earliest[source] + interval - 1));
      }
    }
    // For each operation, the first cycle that needs it, and minus the logic that then still follows.
    std::vector<Moment> needed(operations_.size(), {placement.length, 0});
    const auto need = [&](Operations sources, int32_t cycle, double tail) {
      for (const uint32_t source : sources) needed[source] = std::min(needed[source], {cycle, -tail});
    };
    for (size_t at = 0; at < graph_.write_inputs.size(); ++at)
      need(graph_.write_inputs[at], placement.write_times[at], delays_.control);
    need(graph_.leaving, placement.length - 1, delays_.control);
    need(graph_.exiting, placement.decided, delays_.control);
    need(graph_.again, interval - 1, delays_.control);
    for (uint32_t at = operations_.size(); at-- > 0;) {
      const Operation& operation = operations_[at];
      if (operation.request != kNone) {
        need(operation.inputs, times[at], delays_.request[requests_[operation.request].array]);
      } else if (!operation.is_variable) {
        const auto [cycle, negative_tail] = needed[at];
        double begins = 0;
        for (const uint32_t source : operation.inputs) {
          if (operations_[source].is_variable) begins = std::max(begins, delay_of(source));
        }
        const int32_t target = begins + delay_of(at) - negative_tail <= delays_.budget ? cycle : cycle - 1;
        if (!operation.narrows && !operation.is_fence && !takes_turns(operation))
          times[at] = std::max(times[at], target);
        double tail = delay_of(at) - (times[at] == cycle ? negative_tail : 0);
        if (takes_turns(operation)) tail = std::max(tail, delays_.budget - placement.onsets[operation.kind]);
        need(operation.inputs, times[at], tail);
      }
    }
  }

  const RegionGraph& graph_;
  const std::vector<Operation>& operations_;
  const std::vector<Request>& requests_;
  const Memories& memories_;
  const std::vector<Pool>& pools_;
  const Delays& delays_;
  bool has_cache_;
  std::vector<uint32_t> pool_of_;    // by request
  std::vector<Moment> ready_;        // by operation
  std::vector<Reservations> taken_;  // by pool
  uint32_t operators_;
  std::vector<Reservations> busy_;  // by kind of operator
  BankForecast forecast_;
  bool forecasts_ = false;
};

}  // namespace

PortPools::PortPools(const std::vector<Body>& bodies, const Memories& memories) : first_(memories.size()) {
  std::vector<bool> roaming(memories.size());
  std::vector<uint32_t> named(memories.size());  // banks; a place past the array's end can name any number
  for (const Body& body : bodies) {
    for (const Request& request : body.requests) {
      const uint32_t bank = request.bank();
      if (bank == kNone) roaming[request.array] = true;
      named[request.array] = std::max(named[request.array], bank + 1);
    }
  }
  pools.push_back({kCache, kNone, 1});
  for (int32_t array = 0; array < std::ssize(memories); ++array) {
    const Memory& memory = memories[array];
    first_[array] = memory.outside() ? 0 : pools.size();
    if (memory.outside()) {
      pools[0].ports = memory.ports;
    } else if (roaming[array]) {
      pools.push_back({array, kNone, memory.banks * memory.ports});
    } else {
      for (uint32_t bank = 0; bank < named[array]; ++bank) pools.push_back({array, bank, memory.ports});
    }
  }
}

Schedule schedule(const RegionGraph& graph, const Memories& memories, const PortPools& pools,
                  const Delays& delays, bool pipelining, uint32_t operators) {
  return Scheduler(graph, memories, pools, delays, operators).run(pipelining);
}

int32_t turns_at_operators(const RegionGraph& graph, uint32_t operators) {
  uint32_t most = 1;
  for (const uint32_t count : graph.kind_counts) most = std::max(most, count);
  return operators ? static_cast<int32_t>((most - 1) / operators + 1) : 1;
}

bool allows_with_ample_ports(const RegionGraph& graph, const Memories& memories, PortPools pools,
                             const Delays& delays, bool pipelining, int32_t interval) {
  for (Pool& pool : pools.pools) pool.ports = UINT32_MAX;
  return Scheduler(graph, memories, pools, delays).allows(interval, pipelining);
}

}  // namespace pqdse::compiler
