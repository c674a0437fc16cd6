// The longest path through each cell of a netlist, kept up to date while cells are merged.
#pragma once

#include "engine/logic/liveness.hpp"

namespace pqdse::logic {

// In nanoseconds.
struct Timing {
  double delay = 0;    // the cell's own
  double arrival = 0;  // from the clock to its result
  double after = 0;    // from its result to the end of the cycle
};

struct Timings {
  std::vector<Timing> cells;    // by id
  std::vector<uint32_t> order;  // the live cells, each after its inputs
};

// It follows every path of the wiring, as static timing analysis does, whether or not a signal can take it.
class Slack {
 public:
  // What merging two cells makes of them.
  struct Merger {
    double delay;        // of the cell
    double multiplexer;  // before it
    double select;       // when that multiplexer's selects arrive
  };

  // No path may grow beyond `room`.
  Slack(const Liveness& live, const Timings& timings, double room);

  // A register has a multiplexer of its own, which a merged one replaces.
  void set_multiplexer(uint32_t cell, double delay);

  // Both are the first cells of their resources. False if a path would be too long, or lead back to its
  // start.
  bool allows(uint32_t host, uint32_t guest, const Merger& merger);
  // The quick part of that: whether the later inputs of the two still reach the further end in time.
  bool has_room_for(uint32_t host, uint32_t guest, const Merger& merger) const {
    const Node &a = nodes_[host], &b = nodes_[guest];
    const double before = std::max({a.before, b.before, merger.select}) +
                          std::max({a.multiplexer, b.multiplexer, merger.multiplexer});
    const double after = merger.delay + std::max(a.after, b.after);
    if (!a.is_register) return before + after <= room_;
    // A path may both start and end at it, and so grow twice.
    const bool grows_twice = merger.multiplexer > std::min(a.multiplexer, b.multiplexer);
    const double slower = grows_twice ? std::max(merger.delay - std::min(a.delay, b.delay), 0.0) : 0;
    return after <= room_ && before + slower <= room_;
  }
  void merge(uint32_t host, uint32_t guest, const Merger& merger);

  double delay(uint32_t cell) const { return nodes_[cell].delay; }

  // For a cell that gets more loads.
  bool allows_delay(uint32_t cell, double delay) const;
  void set_delay(uint32_t cell, double delay);

  View<uint32_t> users(uint32_t cell) const {
    return {users_.data() + first_users_[cell], first_users_[cell + 1] - first_users_[cell]};
  }

 private:
  struct Node {
    uint32_t root = 0, next = 0;  // the first and the next of the cells that are merged with it; 0 ends them
    bool is_register = false;
    double own_multiplexer = 0;
    // The rest are a root's.
    double delay = 0, multiplexer = 0, before = 0, after = 0;
    uint32_t search = 0;

    double arrival() const { return is_register ? delay : before + multiplexer + delay; }
    double tail() const { return is_register ? multiplexer : multiplexer + delay + after; }
  };

  bool leads_to(uint32_t from, uint32_t to);
  void spread(uint32_t root);

  const Liveness& live_;
  double room_;
  std::vector<Node> nodes_;                    // by cell
  std::vector<uint32_t> first_users_, users_;  // the first by cell
  std::vector<uint32_t> pending_;
  uint32_t searches_ = 0;
};

}  // namespace pqdse::logic
