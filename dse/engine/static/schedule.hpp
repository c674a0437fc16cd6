// Give every cell of a region its cycle, and a pipelined loop the shortest interval between its passes.
#pragma once

#include "engine/static/dependences.hpp"

namespace pqdse::compiler {

inline constexpr int32_t kCache =
    -1;  // stands for every array in the cache or the SRAM, which share the ports

// Ports that requests compete for.
struct Pool {
  int32_t array;  // or kCache
  uint32_t bank;  // kNone unless all requests to the array name theirs
  uint32_t ports;
};

class PortPools {
 public:
  PortPools(const std::vector<Body>& bodies, const Memories& memories);

  uint32_t number_of(const Request& request) const {
    const uint32_t first = first_[request.array];
    return pools[first].bank == kNone ? first : first + request.bank();
  }

  std::vector<Pool> pools;

 private:
  std::vector<uint32_t> first_;  // by array
};

// In nanoseconds.
struct Delays {
  double budget = 0;             // for logic between two registers
  View<double> cells;            // by id
  double control = 0;            // from a variable's next value, or a branch's condition, to its register
  std::vector<double> request;   // by array: from a request's operands to the memory
  std::vector<double> response;  // by array: from the clock to the loaded word
  double turn = 0;               // what sharing adds to an operator
};

// Cycles after a request that it depends on. A scratchpad serves the requests of one cycle in program order
// and reads before it writes, so only a load after a store needs a later cycle. Nothing is assumed of a
// cache.
inline int32_t latency_before(const Request& request, const Memories& memories) {
  return memories[request.array].cached() || !request.store;
}

// What keeps an interval from being shorter.
enum class Bottleneck : uint8_t { Lanes, Ports, Recurrence };

struct SlotNumber {
  uint32_t pool;
  uint32_t number;

  bool operator==(const SlotNumber&) const = default;
};

struct Schedule {
  int32_t length = 1;                // cycles of one pass
  int32_t interval = 1;              // cycles from the start of one pass to the start of the next
  std::vector<int32_t> times;        // by operation. A request's is when it is issued
  std::vector<int32_t> write_times;  // like Body::writes: the variable changes at the end of this cycle
  std::vector<SlotNumber> slots;     // like Body::requests
  int32_t decided = 0;               // the cycle in which it is known where a pass goes next
  int32_t overlap = 0;  // the last cycles of the last pass, in which the next region already runs

  int32_t handover() const { return length - overlap; }
  bool operator==(const Schedule&) const = default;
};

// No cycle has more than `operators` operations of one large kind, unless that is 0.
Schedule schedule(const RegionGraph& graph, const Memories& memories, const PortPools& pools,
                  const Delays& delays, bool pipelining, uint32_t operators);

// The cycles that a pass needs for the sake of that limit alone.
int32_t turns_at_operators(const RegionGraph& graph, uint32_t operators);

// Whether passes could start this often if no request had to wait for a port.
bool allows_with_ample_ports(const RegionGraph& graph, const Memories& memories, PortPools pools,
                             const Delays& delays, bool pipelining, int32_t interval);

}  // namespace pqdse::compiler
