#include "engine/masking/pool.hpp"

#include <map>
#include <numeric>
#include <optional>

namespace pqdse::masking {
namespace {

using Draws = std::vector<uint32_t>;  // ascending

void unite(Draws& some, const Draws& more) {
  if (more.empty()) return;
  Draws all;
  std::ranges::set_union(some, more, std::back_inserter(all));
  some = std::move(all);
}

// For each cell, the union of what is at the registers and wires that reach it within a cycle.
class Reach {
 public:
  explicit Reach(const Module& module) : module_(module), found_(module.cell_count()) {}

  void set(uint32_t id, Draws draws) { found_[id] = std::move(draws); }

  const Draws& at(uint32_t id) {
    std::optional<Draws>& found = found_[id];
    if (found) return *found;
    const Cell& cell = module_.cell(id);
    return found.emplace(cell.kind == Kind::Register || cell.kind == Kind::Input ? Draws() : before(cell));
  }

  Draws before(const Cell& cell) {
    Draws all;
    uint32_t last = 0;
    for (const BitView operand : cell.operands) {
      for (const Bit bit : operand) {
        if (const uint32_t id = module_.driver(bit); id != std::exchange(last, id)) unite(all, at(id));
      }
    }
    return all;
  }

 private:
  const Module& module_;
  std::vector<std::optional<Draws>> found_;
};

// By draw: those that a probe could see it beside.
std::vector<Draws> neighbours_of(const Module& module, View<Draw> draws) {
  Reach drawn(module), held(module);
  for (uint32_t at = 0; at < draws.size(); ++at) drawn.set(draws[at].wire->id, {at});
  std::vector<std::pair<const Cell*, Draws>> registers;
  for (uint32_t id = 0; id < module.cell_count(); ++id) {
    const Cell& cell = module.cell(id);
    if (cell.kind == Kind::Register) held.set(id, registers.emplace_back(&cell, drawn.before(cell)).second);
  }
  std::vector<Draws> neighbours(draws.size());
  for (const auto& [cell, own] : registers) {
    if (own.empty()) continue;
    const Draws earlier = held.before(*cell);
    for (const uint32_t draw : own) unite(neighbours[draw], earlier);
    for (const uint32_t draw : earlier) unite(neighbours[draw], own);
  }
  return neighbours;
}

// The lowest place with room between these spans.
size_t first_gap(std::vector<std::pair<size_t, size_t>> taken, size_t width) {
  std::ranges::sort(taken);
  size_t place = 0;
  for (const auto& [begin, end] : taken) {
    if (begin >= place + width) break;
    place = std::max(place, end);
  }
  return place;
}

}  // namespace

Pool share_wires(const Module& module, View<Draw> draws) {
  const std::vector<Draws> neighbours = neighbours_of(module, draws);
  const auto width_of = [&](uint32_t at) { return draws[at].wire->bits.size(); };
  const auto step_of = [&](uint32_t at) { return std::pair(draws[at].region, draws[at].phase); };
  Pool pool{0, std::vector<size_t>(draws.size())};
  std::map<uint32_t, Draws> by_pair;
  for (uint32_t at = 0; at < draws.size(); ++at) {
    if (draws[at].never_rests) {
      pool.offsets[at] = std::exchange(pool.bits, pool.bits + width_of(at));
    } else {
      by_pair[draws[at].pair].push_back(at);
    }
  }
  for (auto& [pair, members] : by_pair) {
    std::ranges::stable_sort(members, {}, step_of);
    const size_t base = pool.bits;
    std::vector<std::pair<size_t, size_t>> spans(draws.size()), of_step;
    for (size_t next = 0; next < members.size(); ++next) {
      const uint32_t at = members[next];
      if (next && step_of(members[next - 1]) != step_of(at)) of_step.clear();
      std::vector<std::pair<size_t, size_t>> taken = of_step;
      for (const uint32_t other : neighbours[at]) taken.push_back(spans[other]);
      const size_t place = first_gap(std::move(taken), width_of(at));
      of_step.push_back(spans[at] = {place, place + width_of(at)});
      pool.offsets[at] = base + place;
      pool.bits = std::max(pool.bits, base + spans[at].second);
    }
  }
  return pool;
}

}  // namespace pqdse::masking
