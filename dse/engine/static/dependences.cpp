#include "engine/static/dependences.hpp"

namespace pqdse::compiler {
namespace {

// No pass has this many cycles, so nothing can overlap with a pass that is further away.
constexpr uint64_t kFarthest = 1 << 24;

// Of an odd number, modulo 2^64. Each of Newton's steps doubles the bits that are right.
uint64_t inverse_of(uint64_t odd) {
  uint64_t inverse = odd;
  for (int right = 3; right < 64; right *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

class GraphBuilder {
 public:
  GraphBuilder(const Code& code, const ControlFlow& flow, const UnscheduledLogic& datapath, Arena& arena)
      : code_(code),
        flow_(flow),
        datapath_(datapath),
        logic_(datapath->logic),
        arena_(arena),
        numbers_(logic_.cell_count(), kNone) {}

  void build(RegionGraph& graph, View<Multiple> steps) {
    const Body& body = graph.body;
    add_cone(graph);
    for (uint32_t at = 0; at < body.requests.size(); ++at) {
      graph.of_request.push_back(numbers_[body.requests[at].cell->id]);
      graph.operations[graph.of_request.back()].request = at;
      const auto same = std::find_if(graph.by_array.begin(), graph.by_array.end(), [&](const auto& group) {
        return body.requests[group[0]].array == body.requests[at].array;
      });
      (same == graph.by_array.end() ? graph.by_array.emplace_back() : *same).push_back(at);
    }
    for (uint32_t at = 0; at < body.writes.size(); ++at) {
      graph.write_inputs.push_back(drivers(body.writes[at].bits));
      const uint32_t variable = numbers_[datapath_->variables[body.writes[at].key]->id];
      if (variable != kNone) graph.operations[variable].write = at;
    }
    Bits predicates;
    for (const Exit& exit : body.exits) predicates.push_back(exit.predicate);
    graph.exiting = drivers(predicates);
    for (const Failure& failure : body.failures) predicates.push_back(failure.broken);
    graph.leaving = drivers(predicates);
    graph.again = drivers({body.again().value_or(0)});
    for (Operation& operation : graph.operations) describe(graph, operation);
    for (const Request& request : body.requests)
      graph.strides.push_back(stride_of(graph, request.address, steps));
    for (uint32_t group = 0; group < graph.by_array.size(); ++group) {
      const std::vector<uint32_t>& requests = graph.by_array[group];
      const auto is_store = [&](uint32_t at) { return body.requests[at].store; };
      if (std::none_of(requests.begin(), requests.end(), is_store)) continue;
      order_within_pass(graph, requests);
      order_in_place(graph, body.requests[requests[0]].array);
      const bool across = body.again() && !order_across_passes(graph, requests, steps);
      const auto is_claimed = [&](uint32_t at) { return is_in_claimed_lane(body.requests[at].node); };
      if (across || std::any_of(requests.begin(), requests.end(), is_claimed))
        graph.claims.push_back({group, across});
    }
    order_volatile(graph);
    for (const Operation& operation : graph.operations) numbers_[operation.cell->id] = kNone;
  }

 private:
  // Everything that the region's requests, exits and writes depend on.
  void add_cone(RegionGraph& graph) {
    std::vector<uint32_t> ids;
    const auto add = [&](uint32_t id) {
      if (id && std::exchange(numbers_[id], 0) == kNone) ids.push_back(id);
    };
    for (const Request& request : graph.body.requests) add(request.cell->id);
    for (const Exit& exit : graph.body.exits) add(logic_.driver(exit.predicate));
    for (const Failure& failure : graph.body.failures) add(logic_.driver(failure.broken));
    for (const Write& write : graph.body.writes) {
      for (const Bit bit : write.bits) add(logic_.driver(bit));
    }
    for (size_t next = 0; next < ids.size();) {
      const uint32_t id = ids[next++];
      if (logic_.cell(id).kind == Kind::Variable) continue;
      for (const uint32_t input : datapath_.live.inputs(id)) add(input);
    }
    std::sort(ids.begin(), ids.end());
    graph.operations.reserve(ids.size());
    for (const uint32_t id : ids) numbers_[id] = kNone;
    for (const uint32_t id : ids) add_after_inputs(graph, id);
  }

  // Only a load from the SRAM has inputs that are newer than itself: the enables of its riders.
  void add_after_inputs(RegionGraph& graph, uint32_t id) {
    if (!id || numbers_[id] != kNone) return;
    if (logic_.cell(id).kind != Kind::Variable) {
      for (const uint32_t input : datapath_.live.inputs(id)) add_after_inputs(graph, input);
    }
    numbers_[id] = graph.operations.size();
    graph.operations.push_back({&datapath_.live.cell(id)});
  }

  Operations drivers(BitView bits) {
    Bits found;
    for (const Bit bit : bits) {
      const uint32_t number = numbers_[logic_.driver(bit)];
      if (is_signal(bit) && (found.empty() || found.back() != number)) found.push_back(number);
    }
    return arena_.keep(distinct(found));
  }

  bool is_steady(const RegionGraph& graph, Bit bit) const {
    const uint32_t number = numbers_[logic_.driver(bit)];
    return !is_signal(bit) || (number != kNone && graph.operations[number].steady);
  }

  void describe(const RegionGraph& graph, Operation& operation) {
    operation.steady =
        operation.request == kNone && operation.write == kNone && operation.cell->kind != Kind::Random;
    if (operation.is_variable) return;
    Bits inputs = datapath_.live.inputs(operation.cell->id);
    for (uint32_t& input : inputs) {
      input = numbers_[input];
      operation.steady &= graph.operations[input].steady;
    }
    operation.inputs = arena_.keep(inputs);
    counted_.resize(logic_.bit_count());
    size_t changing = 0;
    ++visit_;
    for (const BitView operand : operation.cell->operands) {
      for (const Bit bit : operand) {
        changing += !is_steady(graph, bit) && std::exchange(counted_[bit], visit_) != visit_;
      }
      operation.narrows = changing > operation.cell->bits.size();
      if (operation.narrows) return;
    }
  }

  bool is_in_claimed_lane(uint32_t node) const {
    for (uint32_t at = flow_.nodes[node].lane; at; at = flow_.lane_tree[at].outer) {
      const Lane& lane = flow_.lane_tree[at];
      if (lane.number && code_.loops[lane.loop].assumption != kNone) return true;
    }
    return false;
  }

  void order_volatile(RegionGraph& graph) {
    Bits chain;
    for (uint32_t at = 0; at < graph.of_request.size(); ++at) {
      if (!graph.body.requests[at].is_volatile) continue;
      if (!chain.empty()) graph.operations[graph.of_request[at]].last_volatile = chain.back();
      chain.push_back(graph.of_request[at]);
    }
    if (chain.empty() || !graph.body.again()) return;
    graph.carried.push_back({arena_.keep<uint32_t>({chain.back()}), arena_.keep(chain.first(1))});
  }

  // Two arrays may be one in the caller's memory, if nothing that is written through one is read through the
  // other. A cache reaches that memory at once, so with one a store must not overtake a load of the other.
  void order_in_place(RegionGraph& graph, uint32_t array) {
    const std::vector<uint32_t>& families = datapath_->families;
    Bits partners, loads, stores, pending;
    for (const Window& window : code_.program.windows) {
      for (const uint32_t other : window.in_place) {
        if (families[window.array] == array) partners.push_back(families[code_.program.windows[other].array]);
      }
    }
    for (uint32_t at = 0; at < graph.of_request.size() && !partners.empty(); ++at) {
      const Request& request = graph.body.requests[at];
      const uint32_t operation = graph.of_request[at];
      if (!request.store && partners.contains(request.array)) {
        loads.push_back(operation);
        pending.push_back(operation);
      } else if (request.store && request.array == array) {
        stores.push_back(operation);
        graph.operations[operation].follows_if_cached = arena_.keep(pending);
        if (!pending.empty()) pending = {operation};
      }
    }
    if (!loads.empty() && graph.body.again())
      graph.carried.push_back({arena_.keep(loads), arena_.keep(stores), 1, 1, true});
  }

  void order_within_pass(RegionGraph& graph, View<uint32_t> requests) {
    History history(code_, flow_, Trust::Claims);
    std::vector<RequestSet> ancestors;  // each with itself
    ancestors.reserve(requests.size());
    Bits operations;  // by position in the history
    for (const uint32_t at : requests) {
      const Request& request = graph.body.requests[at];
      RequestSet pending = history.overlapping(request.address, request.node), found = pending;
      for (const Request& rider : request.riders)
        pending.unite(history.overlapping(rider.address, rider.node));
      if (!request.store) pending.keep(history.stores());
      found.clear();
      Bits follows;
      for (uint32_t last = pending.last(); last != kNone; last = pending.last()) {
        follows.push_back(operations[last]);
        found.unite(ancestors[last]);
        pending.remove(found);
      }
      graph.operations[graph.of_request[at]].follows = arena_.keep(follows);
      request.for_words([&](const Request& word) {
        found.add(ancestors.size());
        ancestors.push_back(found);
        operations.push_back(graph.of_request[at]);
        history.add(word);
      });
    }
  }

  // The bytes by which the address moves in each pass, if that is a constant.
  std::optional<uint64_t> stride_of(const RegionGraph& graph, Linear address, View<Multiple> steps) const {
    uint64_t stride = 0;
    for (const Multiple& term : datapath_->forms.terms(address)) {
      const Multiple* step = std::find_if(steps.begin(), steps.end(),
                                          [&](const Multiple& each) { return each.unknown == term.unknown; });
      const BitView bits = datapath_->forms.bits_of(term.unknown);
      if (step != steps.end()) {
        stride += term.factor * step->factor;
      } else if (!std::all_of(bits.begin(), bits.end(), [&](Bit bit) { return is_steady(graph, bit); })) {
        return {};
      }
    }
    return stride & code_.offset_mask();
  }

  // Whether no two of these requests, in different passes, can be to the same word.
  bool are_independent(const RegionGraph& graph, View<uint32_t> numbers, Trust trust) const {
    const Region& region = flow_.regions[graph.body.region];
    const bool across_inner = region.loop != kNone && is_independent(code_.loops[region.loop], trust);
    if (region.outer == kNone) return across_inner;
    const auto is_inner = [&](uint32_t at) {
      const uint32_t block = flow_.nodes[graph.body.requests[at].node].block;
      return View<uint32_t>(code_.loops_around(block)).contains(region.loop);
    };
    // Neither loop's independence says how the code round the inner loop bears on it.
    const size_t inner = std::count_if(numbers.begin(), numbers.end(), is_inner);
    return is_independent(code_.loops[region.outer], trust) &&
           (inner == numbers.size() ? across_inner : numbers.size() == 1);
  }

  // Returns false if it leaves that to a claim.
  bool order_across_passes(RegionGraph& graph, View<uint32_t> numbers, View<Multiple> steps) {
    const std::vector<Request>& requests = graph.body.requests;
    const Region& region = flow_.regions[graph.body.region];
    const Linear first = requests[numbers[0]].address;
    Bits stores, every;
    bool alike = true;
    for (const uint32_t at : numbers) {
      every.push_back(graph.of_request[at]);
      if (requests[at].store) stores.push_back(graph.of_request[at]);
      alike &= requests[at].address.terms == first.terms;
    }
    if (are_independent(graph, numbers, Trust::Proofs)) return true;
    if (const auto stride = stride_of(graph, first, steps); stride && alike) {
      order_by_distance(graph, numbers, *stride);
      return true;
    }
    if (region.outer == kNone && are_independent(graph, numbers, Trust::Claims)) return false;
    const Operations writing = arena_.keep(stores), all = arena_.keep(every);
    graph.carried.push_back({writing, all});
    graph.carried.push_back({all, writing});
    return true;
  }

  // Solve earlier = later + distance * stride, modulo the size of the address space.
  void order_by_distance(RegionGraph& graph, View<uint32_t> numbers, uint64_t stride) {
    struct Touch {
      uint64_t offset;
      bool store;
      Operations operation;
    };
    const int places = stride ? std::countr_zero(stride) : code_.offset_bits;
    const uint64_t period = uint64_t{1} << (code_.offset_bits - places),
                   inverse = inverse_of(stride >> places | 1);
    SmallVector<Touch, 16> touches;
    for (const uint32_t at : numbers) {
      const Operations operation = arena_.keep<uint32_t>({graph.of_request[at]});
      graph.body.requests[at].for_words(
          [&](const Request& word) { touches.push_back({word.address.offset, word.store, operation}); });
    }
    const auto class_of = [&](const Touch& each) { return each.offset & ((uint64_t{1} << places) - 1); };
    std::ranges::sort(touches.begin(), touches.end(), {}, class_of);
    for (size_t start = 0, end = 0; start < touches.size(); start = end) {
      while (end < touches.size() && class_of(touches[end]) == class_of(touches[start])) ++end;
      for (const Touch& earlier : touches.slice(start, end - start)) {
        for (const Touch& later : touches.slice(start, end - start)) {
          if (!earlier.store && !later.store) continue;
          const uint64_t apart = (earlier.offset - later.offset) >> places;
          const uint64_t distance = ((apart * inverse - 1) & (period - 1)) + 1;
          if (distance > kFarthest) continue;
          graph.carried.push_back({earlier.operation, later.operation, static_cast<int64_t>(distance)});
        }
      }
    }
  }

  const Code& code_;
  const ControlFlow& flow_;
  const UnscheduledLogic& datapath_;
  const Netlist& logic_;
  Arena& arena_;
  std::vector<uint32_t> numbers_;  // by cell: its operation in the graph that is being built
  std::vector<uint32_t> counted_;  // by bit: the last visit that counted it
  uint32_t visit_ = 0;
};

}  // namespace

RegionGraphs::RegionGraphs(const Code& code, const ControlFlow& flow, const UnscheduledLogic& datapath) {
  GraphBuilder builder(code, flow, datapath, arena);
  graphs.reserve(datapath->bodies.size());
  for (size_t at = 0; at < datapath->bodies.size(); ++at)
    builder.build(graphs.emplace_back(RegionGraph{datapath->bodies[at]}), datapath.steps[at]);
}

}  // namespace pqdse::compiler
