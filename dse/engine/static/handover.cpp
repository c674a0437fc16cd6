#include "engine/static/handover.hpp"

#include <map>

namespace pqdse::compiler {
namespace {

// Cycles of a pass.
struct Span {
  int32_t first = INT32_MAX / 2, last = -1;

  void add(int32_t cycle) {
    first = std::min(first, cycle);
    last = std::max(last, cycle);
  }
};

struct RegisterUse {
  Span reads, writes;
};

struct ArrayUse {
  Span requests, stores;
  bool is_volatile = false;
};

// All that a region has in common with others.
struct Footprint {
  std::map<uint32_t, RegisterUse> registers;  // by the cell of the variable that owns it
  std::map<uint32_t, ArrayUse> arrays;
};

Footprint footprint_of(const Datapath& datapath, const RegionGraph& graph, const Schedule& schedule,
                       const std::vector<uint32_t>& homes) {
  const Lowered& lowered = *datapath.logic;
  Footprint found;
  const auto read = [&](Operations sources, int32_t cycle) {
    for (const uint32_t source : sources) {
      const Operation& operation = graph.operations[source];
      if (!operation.is_variable) continue;
      // After its write, a variable's old value is in a copy.
      const int32_t expires = operation.write == kNone ? cycle : schedule.write_times[operation.write];
      found.registers[homes[operation.id]].reads.add(std::min(cycle, expires));
    }
  };
  for (size_t at = 0; at < graph.operations.size(); ++at)
    read(graph.operations[at].inputs, schedule.times[at]);
  for (size_t at = 0; at < graph.write_inputs.size(); ++at) {
    read(graph.write_inputs[at], schedule.write_times[at]);
    found.registers[homes[lowered.variables[graph.body.writes[at].key]->id]].writes.add(
        schedule.write_times[at]);
  }
  read(graph.leaving, schedule.length - 1);
  read(graph.exiting, schedule.decided);
  read(graph.again, schedule.interval - 1);
  for (size_t at = 0; at < graph.of_request.size(); ++at) {
    const Request& request = graph.body.requests[at];
    const int32_t cycle = schedule.times[graph.of_request[at]];
    ArrayUse& use = found.arrays[request.array];
    use.requests.add(cycle);
    if (request.store) use.stores.add(cycle);
    use.is_volatile |= request.is_volatile;
    // The port of a register file can reach any of its registers.
    for (const RegisterFile& file : lowered.files) {
      for (Key word = file.first; word < file.end && file.array == request.array; ++word) {
        RegisterUse& reached = found.registers[lowered.variables[word]->id];
        (request.store ? reached.writes : reached.reads).add(cycle);
      }
    }
    // A guard may look at its address in any later cycle.
    if (!graph.claims.empty()) read(graph.operations[graph.of_request[at]].inputs, schedule.length - 1);
  }
  return found;
}

// The first cycle of `earlier` in which `later` may start. After a failure, nothing may be stored.
int32_t soonest_start(const Footprint& earlier, const Footprint& later, const Memories& memories,
                      int32_t fails_at) {
  int32_t start = 0;
  for (const auto& [cell, next] : later.registers) {
    const auto found = earlier.registers.find(cell);
    if (found == earlier.registers.end()) continue;
    const auto& [reads, writes] = found->second;
    start = std::max({start, writes.last + 1 - std::min(next.reads.first, next.writes.first),
                      reads.last - next.writes.first});
  }
  const auto is_private = [&](uint32_t array) {
    return !memories[array].shared() && !memories[array].outside();
  };
  for (const auto& [array, next] : later.arrays) {
    start = std::max(start, fails_at + 1 - (is_private(array) ? next.stores : next.requests).first);
    for (const auto& [other, use] : earlier.arrays) {
      // The caller's arrays may be one, or share their ports.
      const bool apart = array != other && (is_private(array) || is_private(other)) &&
                         !(use.is_volatile && next.is_volatile);
      if (!apart) start = std::max(start, use.requests.last + 1 - next.requests.first);
    }
  }
  return start;
}

}  // namespace

void overlap_regions(const Datapath& datapath, const Memories& memories, std::vector<Schedule>& schedules) {
  const Lowered& lowered = *datapath.logic;
  const std::vector<RegionGraph>& graphs = datapath.regions.graphs;
  std::vector<uint32_t> homes(lowered.logic.cell_count()), bodies(datapath.flow.regions.size());
  for (Key key = 0; key < lowered.variables.size(); ++key) {
    if (lowered.variables[key])
      homes[lowered.variables[key]->id] = lowered.variables[datapath.logic.home(key)]->id;
  }
  std::vector<Footprint> footprints;
  for (uint32_t at = 0; at < graphs.size(); ++at) {
    bodies[graphs[at].body.region] = at;
    footprints.push_back(footprint_of(datapath, graphs[at], schedules[at], homes));
  }
  const auto for_successors = [&](uint32_t at, const auto& visit) {
    for (const Exit& exit : graphs[at].body.exits) {
      if (exit.region != graphs[at].body.region) visit(exit.region == kFinish ? kNone : bodies[exit.region]);
    }
  };
  const auto can_fail = [&](uint32_t at) {
    return !graphs[at].body.failures.empty() || !graphs[at].claims.empty();
  };
  std::vector<int32_t> starts;
  for (uint32_t at = 0; at < graphs.size(); ++at) {
    const int32_t length = schedules[at].length;
    int32_t start = schedules[at].decided + 1;
    for_successors(at, [&](uint32_t next) {
      start = std::max(start, next == kNone ? length
                                            : soonest_start(footprints[at], footprints[next], memories,
                                                            can_fail(at) ? length - 1 : -1));
      // The first failure must be the one that is reported.
      if (next != kNone && can_fail(at) && can_fail(next)) start = length;
    });
    starts.push_back(std::min(start, length));
  }
  for (uint32_t at = 0; at < graphs.size(); ++at) {
    int32_t& overlap = schedules[at].overlap = schedules[at].length - starts[at];
    for_successors(at, [&](uint32_t next) { overlap = next == kNone ? 0 : std::min(overlap, starts[next]); });
  }
}

}  // namespace pqdse::compiler
