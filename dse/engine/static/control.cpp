#include "engine/static/control.hpp"

#include <functional>
#include <set>
#include <utility>

#include "engine/logic/hash_index.hpp"

namespace pqdse::compiler {
namespace {

constexpr size_t kMaxUnrolledOperations = 100'000;
// A longer inner loop fills its pipeline anyway.
constexpr uint64_t kMaxPassesToFlatten = 64;
// A flattened outer loop's own logic works in every pass, so it may outweigh the inner loop's by this little.
constexpr int64_t kSpareOperations = 24;

class Unroller {
 public:
  // `packed` says of each loop whether it is the outer one of a packed nest.
  Unroller(const Code& code, const Calls& calls, ControlFlow& flow, std::vector<bool> packed)
      : code_(code), calls_(calls), flow_(flow), tree_(flow.lane_tree), packed_(std::move(packed)) {}

  void check_outer_loops() const {
    for (uint32_t loop = 0; loop < code_.loops.size(); ++loop) {
      const Loop& inner = code_.loops[loop];
      if (is_flat(loop) || inner.parent == kNone || flow_.lanes[inner.parent] == 1) continue;
      const Loop& outer = code_.loops[inner.parent];
      throw InputError(code_.place(outer.file, outer.line) + ": a static schedule cannot give the loop '" +
                       outer.label + "' lanes while '" + inner.label +
                       "' inside it is still a loop. Unroll '" + inner.label +
                       "' completely, or set unroll." + outer.label + " to 1.");
    }
    for_loops_round_calls([&](uint32_t loop, uint32_t callee) {
      if (flow_.lanes[loop] == 1) return;
      const Loop& outer = code_.loops[loop];
      const std::string& name = code_.program.functions[callee].name;
      throw InputError(code_.place(outer.file, outer.line) + ": a static schedule cannot give the loop '" +
                       outer.label + "' lanes, since it calls '" + name + "', which is built once. Mark '" +
                       name + "' always_inline, or set unroll." + outer.label + " to 1.");
    });
  }

  void expand() {
    std::vector<std::vector<uint32_t>> sites(code_.program.functions.size());  // by callee
    for (const uint32_t function : calls_.order) {
      if (function && sites[function].empty()) continue;
      const uint32_t entry = flow_.nodes.size();
      expand_from(code_.program.functions[function].entry);
      for (uint32_t at = entry; at < flow_.nodes.size(); ++at) {
        Node& node = flow_.nodes[at];
        if (calls_.callee(node.block) != kNone) sites[calls_.callee(node.block)].push_back(at);
        if (!calls_.returns(node.block)) continue;
        for (const uint32_t site : sites[function])
          node.successors.push_back(flow_.nodes[site].successors[0]);
      }
      for (const uint32_t site : sites[function])
        flow_.nodes[site].continuation = std::exchange(flow_.nodes[site].successors[0], entry);
    }
  }

  // One function, depth first.
  void expand_from(uint32_t entry) {
    std::vector<Node> nodes{{entry}};
    std::vector<uint32_t> finished;
    std::vector<std::pair<uint32_t, size_t>> stack{{0, ways_on(entry)}};
    HashIndex made;
    std::vector<std::pair<uint32_t, uint32_t>> resumptions;  // a node, and the lane that it resumes
    while (!stack.empty()) {
      const uint32_t from = stack.back().first;
      if (stack.back().second == 0) {
        finished.push_back(from);
        stack.pop_back();
        continue;
      }
      const uint32_t block = nodes[from].block, way = --stack.back().second;
      const uint32_t target =
          calls_.callee(block) == kNone ? code_.targets(block)[way] : calls_.continuation(block);
      const uint32_t lane = follow(nodes[from].lane, target);
      if (lane == kNone) continue;
      // A pass that skips the first lane must not make the search reach that lane from behind.
      const uint32_t loop = tree_[lane].loop;
      if (is_packed_inner(loop) && code_.loops[loop].header == target && lane == tree_[lane].first &&
          View<uint32_t>(code_.loops_around(block)).contains(loop)) {
        resumptions.emplace_back(from, lane);
        continue;
      }
      const uint32_t to = made.find_or_add(mix(target, lane), nodes.size(), [&](uint32_t other) {
        return nodes[other].block == target && nodes[other].lane == lane;
      });
      if (to == nodes.size()) {
        nodes.push_back({target, lane});
        stack.emplace_back(to, ways_on(target));
        operations_ += code_.blocks[target].size;
        if (operations_ > kMaxUnrolledOperations) {
          code_.refuse(code_.blocks[target].first,
                       "unrolled, the kernel has more than 100,000 operations, the limit of a static "
                       "schedule. Lower `unroll`.");
        }
      }
      nodes[from].successors.push_back(to);
      nodes[to].predecessors.push_back(from);
    }
    for (const auto& [from, lane] : resumptions) {
      const Node header{code_.loops[tree_[lane].loop].header, lane};
      const uint32_t to = made.find(mix(header.block, lane), [&](uint32_t other) {
        return nodes[other].block == header.block && nodes[other].lane == header.lane;
      });
      nodes[from].successors.push_back(to);
      nodes[to].predecessors.push_back(from);
    }
    std::reverse(finished.begin(), finished.end());
    std::vector<uint32_t> positions(nodes.size());
    for (uint32_t at = 0; at < finished.size(); ++at) positions[finished[at]] = flow_.nodes.size() + at;
    for (const uint32_t old : finished) {
      Node& node = flow_.nodes.emplace_back(std::move(nodes[old]));
      for (uint32_t& other : node.successors) other = positions[other];
      for (uint32_t& other : node.predecessors) other = positions[other];
    }
  }

  void find_nests() {
    const std::vector<Loop>& loops = code_.loops;
    std::vector<int64_t> sizes(loops.size());
    std::vector<uint32_t> inner_loops(loops.size());
    flow_.nested.assign(loops.size(), kNone);
    flow_.suited.assign(loops.size(), Nesting::Apart);
    for (uint32_t at = 0; at < flow_.nodes.size(); ++at) {
      const Node& node = flow_.nodes[at];
      const uint32_t loop = repeated_loop(node);
      if (loop != kNone) sizes[loop] += code_.blocks[node.block].size;
      // A `goto` can make a cycle that is no loop.
      if (is_header(at) && (loop == kNone || loops[loop].header != node.block)) return;
    }
    // A loop of size 0 is flat, or never reached.
    for (uint32_t loop = 0; loop < loops.size(); ++loop) {
      for (uint32_t around = loops[loop].parent; around != kNone && sizes[loop];
           around = loops[around].parent)
        ++inner_loops[around];
    }
    for_loops_round_calls([&](uint32_t loop, uint32_t /*callee*/) { inner_loops[loop] += 2; });
    for (uint32_t loop = 0; loop < loops.size(); ++loop) {
      const uint32_t outer = loops[loop].parent;
      if (outer == kNone || !sizes[loop] || is_flat(outer) || inner_loops[outer] > 1) continue;
      const uint64_t trips = loops[loop].trip_count, lanes = flow_.lanes[loop];
      if (trips > kMaxPassesToFlatten * lanes || sizes[outer] > sizes[loop] + kSpareOperations) continue;
      flow_.nested[outer] = loop;
      // Two lanes may then be in different iterations of either loop, and only a proof covers both.
      const bool packs = lanes > 1 && (!trips || trips % lanes) && is_proved(outer) && is_proved(loop);
      flow_.suited[outer] = packs ? Nesting::Packed : Nesting::Flattened;
    }
  }

  void cut(const Nestings& nestings) {
    const auto repeated_nest = [&](const Node& node) {
      const uint32_t loop = repeated_loop(node), outer = loop == kNone ? kNone : code_.loops[loop].parent;
      return outer != kNone && nestings[outer] != Nesting::Apart && flow_.nested[outer] == loop ? outer
                                                                                                : loop;
    };
    std::set<std::string> taken;
    for (uint32_t at = 0; at < flow_.nodes.size(); ++at) {
      Node& node = flow_.nodes[at];
      const uint32_t loop = repeated_nest(node);
      const bool resumes = is_header(at) && loop != repeated_loop(node);
      const uint32_t callee =
          node.predecessors.empty() ? kNone : calls_.callee(flow_.nodes[node.predecessors[0]].block);
      bool continues = !node.predecessors.empty() && callee == kNone && (resumes || !is_header(at));
      uint32_t left = kNone, before = kNone;
      for (const uint32_t predecessor : node.predecessors) {
        if (predecessor >= at) continue;
        const Node& source = flow_.nodes[predecessor];
        continues &= (before == kNone || before == source.region) && repeated_nest(source) == loop;
        before = source.region;
        if (repeated_nest(source) != loop) left = std::min(left, repeated_nest(source));
      }
      if (continues) {
        node.region = before;
        flow_.regions[before].nodes.push_back(at);
        if (resumes) flow_.regions[before].resumes = at;
        continue;
      }
      node.region = flow_.regions.size();
      Region region{left != kNone ? "after_" + code_.loops[left].label : at ? "join" : "entry", {at}};
      const std::vector<Function>& functions = code_.program.functions;
      if (callee != kNone) region.name = "after_" + functions[callee].name;
      if (at && node.predecessors.empty()) region.name = functions[code_.blocks[node.block].function].name;
      if (is_header(at) && loop != kNone) {
        const uint32_t inner =
            nestings[loop] != Nesting::Apart && flow_.nested[loop] != kNone ? flow_.nested[loop] : loop;
        region = {code_.loops[inner].label, {at}, inner, flow_.lanes[inner], inner == loop ? kNone : loop};
      }
      while (!taken.insert(region.name).second) region.name += '_' + std::to_string(node.region);
      flow_.regions.push_back(std::move(region));
    }
  }

 private:
  bool is_flat(uint32_t loop) const { return flow_.lanes[loop] == code_.loops[loop].trip_count; }

  bool is_proved(uint32_t loop) const { return code_.loops[loop].proved_independent; }

  bool is_packed_inner(uint32_t loop) const {
    const uint32_t outer = loop == kNone ? kNone : code_.loops[loop].parent;
    return outer != kNone && packed_[outer] && flow_.nested[outer] == loop;
  }

  size_t ways_on(uint32_t block) const { return calls_.returns(block) ? 0 : code_.targets(block).size(); }

  void for_loops_round_calls(const std::function<void(uint32_t loop, uint32_t callee)>& visit) const {
    for (uint32_t block = 0; block < code_.blocks.size(); ++block) {
      if (calls_.callee(block) == kNone) continue;
      for (const uint32_t loop : code_.loops_around(block)) visit(loop, calls_.callee(block));
    }
  }

  bool is_header(uint32_t node) const {
    const std::vector<uint32_t>& before = flow_.nodes[node].predecessors;
    return std::any_of(before.begin(), before.end(), [&](uint32_t other) { return other >= node; });
  }

  uint32_t repeated_loop(const Node& node) const {
    uint32_t lane = node.lane;
    while (lane && is_flat(tree_[lane].loop)) lane = tree_[lane].outer;
    return tree_[lane].loop;
  }

  uint32_t enter(uint32_t outer, uint32_t loop) {
    const uint32_t lane = entered_.find_or_add(mix(outer, loop), tree_.size(), [&](uint32_t other) {
      return tree_[other].outer == outer && tree_[other].loop == loop;
    });
    if (lane < tree_.size()) return lane;
    tree_.push_back({outer, loop, 0, lane});
    if (packed_[loop]) add_packed_lanes(lane);
    return lane;
  }

  // A ring of each loop's lanes. Those of the outer loop may be in one iteration, so each counts as a run of
  // its own.
  void add_packed_lanes(uint32_t first) {
    const Lane outer = tree_[first];
    const uint32_t inner = flow_.nested[outer.loop], count = flow_.lanes[inner];
    for (uint32_t number = 0; number < count; ++number) {
      const uint32_t lane = first + 2 * number, next = first + 2 * ((number + 1) % count);
      if (number) tree_.push_back({outer.outer, outer.loop, 0, lane});
      tree_[lane].next = next;
      enter(lane, inner);
      tree_.back() = {lane, inner, number, first + 1, next + 1};
    }
  }

  // The lane of the copy of `target` that comes next, or kNone if a trip count rules the edge out.
  uint32_t follow(uint32_t lane, uint32_t target) {
    const std::vector<uint32_t> around = code_.loops_around(target);
    for (; lane && !View<uint32_t>(around).contains(tree_[lane].loop); lane = tree_[lane].outer) {
      const uint32_t loop = tree_[lane].loop;
      const uint64_t trips = code_.loops[loop].trip_count;
      if (trips && !is_packed_inner(loop) && tree_[lane].number != (trips - 1) % flow_.lanes[loop])
        return kNone;
    }
    const Lane here = tree_[lane];
    if (lane && code_.loops[here.loop].header == target) {
      if (here.next != kNone) return here.next;
      if (here.number + 1 == flow_.lanes[here.loop]) return is_flat(here.loop) ? kNone : here.first;
      tree_[lane].next = tree_.size();
      tree_.push_back({here.outer, here.loop, here.number + 1, here.first});
      return tree_[lane].next;
    }
    auto inner = lane ? std::find(around.begin(), around.end(), here.loop) + 1 : around.begin();
    for (; inner != around.end(); ++inner) lane = enter(lane, *inner);
    return lane;
  }

  const Code& code_;
  const Calls& calls_;
  ControlFlow& flow_;
  std::vector<Lane>& tree_;
  std::vector<bool> packed_;
  HashIndex entered_;
  size_t operations_ = 0;
};

}  // namespace

ControlFlow::ControlFlow(const Code& code, const Calls& calls, const std::vector<uint32_t>& unroll,
                         const Nestings& nestings)
    : lane_tree(1) {
  for (size_t loop = 0; loop < code.loops.size(); ++loop) {
    const uint64_t trips = code.loops[loop].trip_count, wanted = std::max(unroll.at(loop), 1U);
    lanes.push_back(trips ? std::min(trips, wanted) : wanted);
  }
  std::vector<bool> packed(lanes.size());
  Unroller unroller(code, calls, *this, packed);
  unroller.check_outer_loops();
  unroller.expand();
  unroller.find_nests();
  for (size_t loop = 0; loop < lanes.size(); ++loop)
    packed[loop] = std::min(nestings[loop], suited[loop]) == Nesting::Packed;
  if (std::ranges::count(packed, true)) {
    nodes.clear();
    lane_tree.resize(1);
    Unroller(code, calls, *this, packed).expand();
  }
  unroller.cut(nestings);
}

}  // namespace pqdse::compiler
