// From chains of like nodes to a loop. The matching is only a guess: here every operand of every node is
// checked, and iterations that do not fit are left in front of the loop.
#include <algorithm>
#include <map>

#include "tracer/repeats/repeats.hpp"

namespace pqdse::tracer::repeats {
namespace {

// In gates, for one bit: a register with a multiplexer before it, one input of a multiplexer, and a bit of a
// table.
constexpr double kRegisterGates = 10, kChoiceGates = 1.2, kTableGates = 0.4;

using Chains = std::vector<std::vector<uint32_t>>;

class Roller {
 public:
  Roller(const Graph& graph, const Chains& chains) : graph_(graph) {
    for (const std::vector<uint32_t>& chain : chains) repeat_.rows.push_back({chain});
  }

  // No row is longer than `limit`.
  Repeat run(size_t limit) {
    for (Row& row : repeat_.rows) drop_first(row, row.nodes.size() - std::min(row.nodes.size(), limit));
    for (bool settled = false; !settled;) {
      std::erase_if(repeat_.rows, [](const Row& row) { return row.nodes.size() < 2; });
      std::ranges::sort(repeat_.rows, {}, [](const Row& row) { return row.nodes[0]; });
      find_places();
      settled = keep_recurrences() && find_sources();
    }
    add_up();
    return std::move(repeat_);
  }

 private:
  struct Place {
    uint32_t row = kAbsent, position = 0;
  };

  static void drop_first(Row& row, size_t count) {
    row.nodes.erase(row.nodes.begin(), row.nodes.begin() + static_cast<ptrdiff_t>(count));
  }

  void find_places() {
    places_.assign(graph_.size(), {});
    repeat_.iterations = 0;
    for (uint32_t row = 0; row < repeat_.rows.size(); ++row) {
      const std::vector<uint32_t>& nodes = repeat_.rows[row].nodes;
      for (uint32_t at = 0; at < nodes.size(); ++at) places_[nodes[at]] = {row, at};
      repeat_.iterations = std::max<uint32_t>(repeat_.iterations, nodes.size());
    }
    std::vector<bool>& depends = repeat_.depends;
    depends.assign(graph_.size(), false);
    for (uint32_t at = 0; at < graph_.size(); ++at) {
      const Node& node = graph_[at];
      depends[at] = places_[at].row != kAbsent || (node.follows != kAbsent && depends[node.follows]) ||
                    std::ranges::any_of(node.operands, [&](uint32_t operand) { return depends[operand]; });
    }
  }

  // A row that feeds no recurrence has results that are all needed after the loop. False if there was one.
  bool keep_recurrences() {
    std::vector<Row>& rows = repeat_.rows;
    const auto for_producers = [&](const Row& row, const auto& visit) {
      for (const uint32_t operand : graph_[row.nodes.back()].operands) {
        if (places_[operand].row != kAbsent) visit(places_[operand].row);
      }
    };
    std::vector<uint32_t> users(rows.size()), unused;
    for (const Row& row : rows) for_producers(row, [&](uint32_t producer) { ++users[producer]; });
    for (uint32_t row = 0; row < rows.size(); ++row) {
      if (!users[row]) unused.push_back(row);
    }
    for (size_t next = 0; next < unused.size(); ++next) {
      Row& row = rows[unused[next]];
      for_producers(row, [&](uint32_t producer) {
        if (--users[producer] == 0) unused.push_back(producer);
      });
      row.nodes.clear();
    }
    return unused.empty();
  }

  // False if some row had to lose its first nodes.
  bool find_sources() {
    std::vector<Row>& rows = repeat_.rows;
    excess_.assign(rows.size(), 0);
    for (Row& row : rows) row = {std::move(row.nodes)};
    for (uint32_t row = 0; row < rows.size(); ++row) {
      const Node& last = graph_[rows[row].nodes.back()];
      if (!last.is_harmless && rows[row].nodes.size() < repeat_.iterations)
        excess_[row] = rows[row].nodes.size();
      for (size_t slot = 0; slot < last.operands.size(); ++slot)
        rows[row].sources.push_back(source_of(row, slot));
    }
    for (uint32_t row = 0; row < rows.size(); ++row) drop_first(rows[row], excess_[row]);
    return std::ranges::all_of(excess_, [](uint32_t count) { return count == 0; });
  }

  // As it is for the row's last node.
  Source source_of(uint32_t number, size_t slot) {
    const std::vector<uint32_t>& nodes = repeat_.rows[number].nodes;
    const uint32_t last = nodes.size() - 1;
    const Place from = places_[graph_[nodes[last]].operands[slot]];
    const auto drop = [&](uint32_t row, uint32_t count) { excess_[row] = std::max(excess_[row], count); };
    if (from.row != kAbsent && from.position > last) {
      drop(from.row, from.position - last);
      return {};
    }
    Source source{from.row, from.row == kAbsent ? 0 : last - from.position};
    for (uint32_t at = 0; at <= last; ++at) {
      const uint32_t operand = graph_[nodes[at]].operands[slot];
      bool fits = !repeat_.depends[operand];
      if (from.row == kAbsent) {
        source.values.push_back(operand);
      } else if (Row& producer = repeat_.rows[from.row]; at >= source.distance) {
        fits = operand == producer.nodes[at - source.distance];
      } else {
        producer.earlier.resize(std::max<size_t>(producer.earlier.size(), source.distance), kAbsent);
        uint32_t& initial = producer.earlier[source.distance - at - 1];
        fits &= initial == kAbsent || initial == operand;
        initial = operand;
      }
      if (!fits) drop(number, at + 1);
    }
    if (std::ranges::count(source.values, graph_[nodes[0]].operands[slot]) > last) source.values.resize(1);
    return source;
  }

  void add_up() {
    // A result that is used after the loop must be kept until then.
    const auto keep = [&](uint32_t node) {
      if (places_[node].row == kAbsent) return;
      std::vector<uint32_t>& earlier = repeat_.rows[places_[node].row].earlier;
      earlier.resize(std::max<size_t>(earlier.size(), repeat_.iterations - 1 - places_[node].position),
                     kAbsent);
    };
    for (uint32_t at = 0; at < graph_.size(); ++at) {
      if (graph_[at].escapes) keep(at);
      if (places_[at].row == kAbsent) std::ranges::for_each(graph_[at].operands, keep);
    }
    for (const Row& row : repeat_.rows) {
      const Node& node = graph_[row.nodes[0]];
      repeat_.saved_gates += node.gates * static_cast<double>(row.nodes.size() - 1);
      repeat_.register_gates += kRegisterGates * node.bits * static_cast<double>(row.earlier.size());
      for (const Source& source : row.sources) {
        if (source.values.size() < 2) continue;
        for (const uint32_t value : source.values) {
          const Node& each = graph_[value];
          repeat_.multiplexer_gates += each.bits * (each.is_constant ? kTableGates : kChoiceGates);
          if (!each.is_constant) repeat_.register_gates += each.bits * kRegisterGates;
        }
      }
    }
  }

  const Graph& graph_;
  Repeat repeat_;
  std::vector<Place> places_;     // by node
  std::vector<uint32_t> excess_;  // by row: its first nodes that do not fit
};

double gain_of(const Repeat& repeat) {
  return repeat.saved_gates - repeat.register_gates - repeat.multiplexer_gates;
}

}  // namespace

// The code before a loop can look like the end of an iteration, and make a few chains too long. So the
// lengths that most gates have are tried as the number of iterations.
std::optional<Repeat> find_repeat(Graph graph) {
  constexpr size_t kLengthsToTry = 3;
  const Chains chains = match_iterations(graph);
  std::map<size_t, double> gates;  // by length
  for (const std::vector<uint32_t>& chain : chains)
    gates[chain.size()] += graph[chain[0]].gates * static_cast<double>(chain.size());
  std::optional<Repeat> best;
  for (size_t tried = 0; tried < kLengthsToTry && !gates.empty(); ++tried) {
    const auto heaviest = std::ranges::max_element(gates, {}, [](const auto& each) { return each.second; });
    Repeat repeat = Roller(graph, chains).run(heaviest->first);
    gates.erase(heaviest);
    if (!repeat.rows.empty() && (!best || gain_of(repeat) > gain_of(*best))) best = std::move(repeat);
  }
  return best;
}

}  // namespace pqdse::tracer::repeats
