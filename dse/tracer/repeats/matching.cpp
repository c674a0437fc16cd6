// If y is x one iteration later, then so are their operands and their users. One good guess thus matches most
// of a loop.
#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "tracer/repeats/repeats.hpp"

namespace pqdse::tracer::repeats {
namespace {

// These bound the work for a block.
constexpr size_t kMaxSeeds = 16, kMaxGuesses = 96, kMaxVisits = 5'000'000;

// What an operand adds to the score of a guess, which has 1 for each pair of nodes that it matches.
constexpr int kAgrees = 2, kDiffers = -2, kContradicts = -6;

class Matcher {
 public:
  explicit Matcher(Graph& graph)
      : graph_(graph),
        links_(graph.size()),
        users_(graph.size()),
        depths_(graph.size()),
        shapes_(graph.size()) {
    for (uint32_t at = 0; at < graph.size(); ++at) {
      if (!graph[at].label) continue;
      for (const uint32_t operand : graph[at].operands) {
        depths_[at] = std::max(depths_[at], depths_[operand] + 1);
        shapes_[at] += (uint64_t{graph[operand].label} + 1) * (uint64_t{graph[operand].label} + 1);
        users_[operand].push_back(at);
      }
      alike_[graph[at].label].push_back(at);
    }
  }

  std::vector<std::vector<uint32_t>> run() {
    const Guess first = first_guess();
    if (first.score <= 0) return {};
    offset_ = first.later - first.earlier;
    accept(first);
    // Parts of an iteration that do not meet, such as ChaCha's quarter rounds, need a guess each.
    const uint32_t spacing = (depths_[first.later] - depths_[first.earlier] + 1) / 2;
    for (uint32_t later = graph_.size(); later-- > 0;) {
      if (!graph_[later].label || links_[later].before != kAbsent || links_[later].after != kAbsent) continue;
      const auto fits = [&](uint32_t earlier) { return depths_[earlier] + spacing <= depths_[later]; };
      accept(best_guess(later, alike_[graph_[later].label], fits));
    }
    std::vector<std::vector<uint32_t>> chains;
    for (uint32_t at = 0; at < graph_.size(); ++at) {
      if (links_[at].is_swapped) std::swap(graph_[at].operands[0], graph_[at].operands[1]);
      if (links_[at].before != kAbsent || links_[at].after == kAbsent) continue;
      std::vector<uint32_t>& chain = chains.emplace_back();
      for (uint32_t node = at; node != kAbsent; node = links_[node].after) chain.push_back(node);
    }
    return chains;
  }

 private:
  struct Links {
    uint32_t before = kAbsent, after = kAbsent;
    uint32_t initial =
        kAbsent;  // what stands for it in the iteration before, if that is another kind of node
    bool is_swapped = false;

    uint32_t counterpart() const { return before == kAbsent ? initial : before; }
  };
  struct Guess {
    double score = 0;
    uint32_t later = kAbsent, earlier = kAbsent;
  };

  // The longest chain of operations passes through every iteration, so the guess is made on it.
  Guess first_guess() {
    std::vector<uint32_t> path;
    const auto by_depth = [&](uint32_t a, uint32_t b) { return depths_[a] < depths_[b]; };
    for (uint32_t node = std::ranges::max_element(depths_) - depths_.begin(); depths_[node];) {
      path.push_back(node);
      node = *std::ranges::max_element(graph_[node].operands, by_depth);
    }
    Guess best;
    const size_t step = path.size() / (2 * kMaxSeeds) + 1;
    for (size_t at = 0; 2 * at < path.size(); at += step) {
      const uint32_t later = path[at];
      const std::vector<bool> leads = ancestors(later);
      const auto fits = [&](uint32_t earlier) {
        return leads[earlier] && shapes_[earlier] == shapes_[later];
      };
      if (const Guess guess = best_guess(later, alike_[graph_[later].label], fits); guess.score > best.score)
        best = guess;
    }
    return best;
  }

  std::vector<bool> ancestors(uint32_t node) const {
    std::vector<bool> found(graph_.size());
    found[node] = true;
    for (uint32_t at = node + 1; at-- > 0;) {
      if (!found[at]) continue;
      for (const uint32_t operand : graph_[at].operands) found[operand] = true;
    }
    return found;
  }

  // Among the `nodes` that lie about as far before this one as in the first guess. Of equals, the nearest to
  // that.
  Guess best_guess(uint32_t later, const std::vector<uint32_t>& nodes, const auto& fits) {
    const uint32_t aim = later - std::min(later, offset_);
    const auto end = std::ranges::lower_bound(nodes, later);
    auto above = std::ranges::lower_bound(nodes, aim), below = above;
    Guess best;
    for (size_t tried = 0;
         tried < kMaxGuesses && (below != nodes.begin() || above != end) && ++visits_ < kMaxVisits;) {
      const bool goes_up = below == nodes.begin() || (above != end && *above - aim <= aim - below[-1]);
      const uint32_t earlier = goes_up ? *above++ : *--below;
      if (!can_match(later, earlier) || links_[earlier].after != kAbsent || !fits(earlier)) continue;
      ++tried;
      const double score = grow(later, earlier);
      for (; !undo_.empty(); undo_.pop_back()) links_[undo_.back().first] = undo_.back().second;
      if (score > best.score) best = {score, later, earlier};
    }
    return best;
  }

  // With all that follows from it for the users of what it matches.
  void accept(const Guess& guess) {
    std::set<std::pair<uint32_t, uint32_t>> pending;  // a user and its operand
    const auto take = [&](const Guess& each) {
      if (each.score <= 0) return;
      grow(each.later, each.earlier);
      for (const auto& [node, old] : undo_) {
        if (links_[node].counterpart() == old.counterpart()) continue;
        for (const uint32_t user : users_[node]) pending.emplace(user, node);
      }
    };
    for (take(guess); !pending.empty();) {
      const auto [user, node] = pending.extract(pending.begin()).value();
      if (links_[user].before == kAbsent)
        take(best_guess(user, users_[links_[node].counterpart()], [](uint32_t) { return true; }));
    }
  }

  Links& change(uint32_t node) {
    undo_.emplace_back(node, links_[node]);
    return links_[node];
  }

  uint32_t operand(uint32_t node, size_t slot) const {
    return graph_[node].operands[slot ^ links_[node].is_swapped];
  }

  bool can_match(uint32_t later, uint32_t earlier) const {
    return graph_[later].label && graph_[later].label == graph_[earlier].label && earlier < later;
  }

  // Of two operands. 0 where nothing is known: they come from outside the loop, or the earlier one does.
  int likeness(uint32_t later, uint32_t earlier) const {
    if (later == earlier || links_[later].counterpart() == earlier) return kAgrees;
    if (links_[later].counterpart() != kAbsent || links_[earlier].after != kAbsent) return kContradicts;
    if (can_match(later, earlier)) return shapes_[later] == shapes_[earlier];
    return !graph_[earlier].label ? 0 : links_[earlier].before == kAbsent ? kDiffers : kContradicts;
  }

  // Matches the two, and their operands as far as they go. Returns the score of that.
  double grow(uint32_t last, uint32_t last_before) {
    undo_.clear();
    double score = 0;
    std::priority_queue<uint32_t> pending;  // the latest first, so that a node's users are known before it
    const auto link = [&](uint32_t later, uint32_t earlier) {
      change(later).before = earlier;
      change(earlier).after = later;
      pending.push(later);
    };
    for (link(last, last_before); !pending.empty(); ++visits_) {
      const uint32_t later = pending.top(), earlier = links_[later].before;
      pending.pop();
      if (graph_[later].commutes) {
        const uint32_t a = operand(later, 0), b = operand(later, 1), c = operand(earlier, 0),
                       d = operand(earlier, 1);
        // Only the end of a chain can be turned round.
        const uint32_t end = links_[earlier].before == kAbsent ? earlier : later;
        if (likeness(a, d) + likeness(b, c) > likeness(a, c) + likeness(b, d) &&
            (end == earlier || links_[later].after == kAbsent))
          change(end).is_swapped ^= true;
      }
      ++score;
      for (size_t slot = 0; slot < graph_[later].operands.size(); ++slot) {
        const uint32_t ours = operand(later, slot), theirs = operand(earlier, slot);
        if (graph_[ours].is_constant && graph_[theirs].is_constant) continue;
        const int found = likeness(ours, theirs);
        score += found;
        if (found == kAgrees || found == kContradicts || !graph_[ours].label) continue;
        can_match(ours, theirs) ? link(ours, theirs) : void(change(ours).initial = theirs);
      }
    }
    return score;
  }

  Graph& graph_;
  std::vector<Links> links_;
  std::vector<std::vector<uint32_t>> users_;  // ascending
  std::vector<uint32_t> depths_;
  std::vector<uint64_t> shapes_;                     // from the labels of its operands, in any order
  std::map<uint32_t, std::vector<uint32_t>> alike_;  // by label, ascending
  std::vector<std::pair<uint32_t, Links>> undo_;     // what the last `grow` changed
  uint32_t offset_ = 0;
  size_t visits_ = 0;
};

}  // namespace

std::vector<std::vector<uint32_t>> match_iterations(Graph& graph) { return Matcher(graph).run(); }

}  // namespace pqdse::tracer::repeats
