#include "engine/logic/slack.hpp"

#include <numeric>

namespace pqdse::logic {
namespace {

// Less than this is a rounding error.
constexpr double kTinyNs = 1e-9;

bool grow(double& known, double found) {
  if (found <= known + kTinyNs) return false;
  known = found;
  return true;
}

}  // namespace

Slack::Slack(const Liveness& live, const Timings& timings, double room)
    : live_(live), room_(room + kTinyNs), nodes_(timings.cells.size()), first_users_(nodes_.size() + 2) {
  for (const uint32_t id : timings.order) {
    Node& node = nodes_[id];
    node.root = id;
    node.is_register = live.cell(id).kind == Kind::Register;
    node.delay = timings.cells[id].delay;
    node.after = timings.cells[id].after;
    for (const uint32_t input : live.inputs(id)) {
      node.before = std::max(node.before, timings.cells[input].arrival);
      ++first_users_[input + 2];
    }
  }
  std::partial_sum(first_users_.begin(), first_users_.end(), first_users_.begin());
  users_.resize(first_users_.back());
  for (auto id = timings.order.rbegin(); id != timings.order.rend(); ++id) {
    for (const uint32_t input : live.inputs(*id)) {
      users_[first_users_[input + 1]++] = *id;
      grow(nodes_[input].after, nodes_[*id].tail());
    }
  }
}

void Slack::set_multiplexer(uint32_t cell, double delay) {
  Node& node = nodes_[cell];
  node.own_multiplexer = node.multiplexer = delay;
  node.before -= delay;
}

// Within one cycle. Only a cell whose result is there before the inputs of `to` can be on the way.
bool Slack::leads_to(uint32_t from, uint32_t to) {
  ++searches_;
  for (pending_ = {from}; !pending_.empty();) {
    const uint32_t root = pending_.back();
    pending_.pop_back();
    if (nodes_[root].arrival() > nodes_[to].before + kTinyNs * nodes_.size()) continue;
    for (uint32_t cell = root; cell; cell = nodes_[cell].next) {
      for (const uint32_t user : users(cell)) {
        const uint32_t next = nodes_[user].root;
        if (next == to) return true;
        if (!nodes_[next].is_register && std::exchange(nodes_[next].search, searches_) != searches_)
          pending_.push_back(next);
      }
    }
  }
  return false;
}

bool Slack::allows(uint32_t host, uint32_t guest, const Merger& merger) {
  return has_room_for(host, guest, merger) &&
         (nodes_[host].is_register || (!leads_to(host, guest) && !leads_to(guest, host)));
}

void Slack::merge(uint32_t host, uint32_t guest, const Merger& merger) {
  Node &a = nodes_[host], &b = nodes_[guest];
  a.delay = std::max({a.delay, b.delay, merger.delay});
  a.multiplexer = std::max({a.multiplexer, b.multiplexer, merger.multiplexer});
  a.before = std::max({a.before, b.before, merger.select});
  a.after = std::max(a.after, b.after);
  uint32_t last = guest;
  for (uint32_t cell = guest; cell; cell = nodes_[cell].next) nodes_[last = cell].root = host;
  nodes_[last].next = std::exchange(a.next, guest);
  spread(host);
}

bool Slack::allows_delay(uint32_t cell, double delay) const {
  const Node& node = nodes_[nodes_[cell].root];
  return delay <= node.delay || node.arrival() - node.delay + delay + node.after <= room_;
}

void Slack::set_delay(uint32_t cell, double delay) {
  if (grow(nodes_[nodes_[cell].root].delay, delay)) spread(nodes_[cell].root);
}

// Paths only ever grow, so it is enough to follow those that do.
void Slack::spread(uint32_t root) {
  for (const bool forwards : {true, false}) {
    for (pending_ = {root}; !pending_.empty();) {
      const uint32_t from = pending_.back();
      pending_.pop_back();
      for (uint32_t cell = from; cell; cell = nodes_[cell].next) {
        for (const uint32_t other : forwards ? users(cell) : live_.inputs(cell)) {
          Node& next = nodes_[nodes_[other].root];
          const bool grew = forwards
                                ? grow(next.before, nodes_[from].arrival() - nodes_[other].own_multiplexer)
                                : grow(next.after, nodes_[from].tail() - nodes_[cell].own_multiplexer);
          if (grew && !next.is_register) pending_.push_back(next.root);
        }
      }
    }
  }
}

}  // namespace pqdse::logic
