#include "engine/static/lowering.hpp"

#include "engine/static/requests.hpp"
#include "engine/static/variables.hpp"

namespace pqdse::compiler {
namespace {

// Stands for what comes before a region. It is the first node, so it dominates every other.
constexpr uint32_t kOutside = 0;

struct Edge {
  uint32_t source = 0;
  Bit predicate = 1;
  View<Binding> values;
};

// What is known of a node that has been run.
struct Passage {
  uint32_t dominator = 0;
  Bit predicate = 1;
  uint32_t ways_out = 0;
  uint32_t visitor = kNone;
};

struct Option {
  Bit predicate;
  const Value* value;
};
using Options = SmallVector<Option, 4>;

class Lowering {
 public:
  Lowering(const Analysis& analysis, const ControlFlow& flow, const Memories& memories,
           const Knowledge& known, Lowered& lowered)
      : analysis_(analysis),
        code_(analysis.code),
        flow_(flow),
        memories_(memories),
        known_(known),
        lowered_(lowered),
        logic_(lowered.logic),
        evaluator_(logic_, lowered.forms, code_),
        variables_(analysis, memories, known, lowered, evaluator_),
        values_(lowered.variables.size()),
        slots_(values_.size(), kNone),
        arriving_(flow.nodes.size()),
        passed_(flow.nodes.size()),
        reached_(flow.regions.size()) {}

  void lower() {
    for (uint32_t region = 0; region < reached_.size(); ++region) {
      if (!region || reached_[region]) lower(lowered_.bodies.emplace_back(Body{region}));
    }
  }

 private:
  void lower(Body& body) {
    const std::vector<uint32_t>& nodes = flow_.regions[body.region].nodes;
    logic_.origin = {};
    enter(body);
    leaving_.clear();
    Requests requests(logic_, lowered_.forms, analysis_, flow_, memories_);
    for (const uint32_t node : nodes) {
      if (arriving_[node].empty()) continue;
      join(node);
      run(body, node, requests);
    }
    body.requests = requests.kept();
    for (uint32_t array = 0; array < memories_.size(); ++array) {
      if (!requests.is_indexed_freely(array)) continue;
      lowered_.indexed_freely[array] = true;
      body.indexed_freely.push_back(array);
    }
    leave(body);
  }

  void enter(Body& body) {
    const Region& region = flow_.regions[body.region];
    const auto read = [&](Key key) {
      if (std::exchange(slots_[key], 0) == kNone)
        body.reads.push_back({key, values_[key] = variables_.read(key)});
      return Binding{key, values_[key]};
    };
    const auto arrive = [&](uint32_t node, Bit predicate) {
      const uint32_t block = flow_.nodes[node].block;
      SmallVector<Binding, 64> values;
      for (const Key key : analysis_.live_in[block]) values.push_back(read(key));
      for (const Key key : analysis_.phis[block]) values.push_back(read(key));
      for (const Binding& word : variables_.initial_words)
        values.push_back(body.region || !word.value ? read(word.key) : word);
      arriving_[node] = {{kOutside, predicate, edges_.keep(values)}};
    };
    const Bit resuming = region.resumes == kNone ? 0 : read(lowered_.resuming).value->bits[0];
    passed_[kOutside] = {kOutside, 1, resuming ? 2U : 1U};
    arrive(region.nodes[0], logic_.not_(resuming));
    if (resuming) arrive(region.resumes, resuming);
    for (const Binding& each : body.reads) slots_[each.key] = kNone;
  }

  const Value* operand(const Operand& used) {
    return used.kind == OperandKind::Instruction ? values_[used.index] : variables_.given(used);
  }

  const Value* choose(View<Option> options) {
    const Value* first = options[0].value;
    const auto is_first = [&](const Option& each) { return each.value == first || *each.value == *first; };
    if (std::all_of(options.begin(), options.end(), is_first)) return first;
    Choices choices;
    for (const Option& each : options) choices.push_back({each.predicate, each.value->bits});
    logic_.name("merged");
    return evaluator_.plain(logic_.pick(choices));
  }

  Bit any_of(View<Edge> edges) {
    Bits predicates;
    for (const Edge& edge : edges) predicates.push_back(edge.predicate);
    return logic_.any(predicates);
  }

  // Whether every path from the dominator comes here: then no edge leaves the nodes between the two.
  bool always_follows(uint32_t node, uint32_t dominator) {
    Bits between{node};
    size_t unmatched = 0;
    for (size_t at = 0; at < between.size(); ++at) {
      if (between[at] == dominator) continue;
      for (const Edge& edge : arriving_[between[at]]) {
        Passage& source = passed_[edge.source];
        if (std::exchange(source.visitor, node) != node) {
          between.push_back(edge.source);
          unmatched += source.ways_out;
        }
        --unmatched;
      }
    }
    return unmatched == 0;
  }

  // Sets the predicate and the values at the start of a node.
  void join(uint32_t node) {
    const View<Edge> edges = arriving_[node];
    uint32_t dominator = edges[0].source;
    if (edges.size() == 1) {
      passed_[node] = {dominator, edges[0].predicate};
      for (const Binding& each : edges[0].values) values_[each.key] = each.value;
      return;
    }
    for (size_t at = edges.size(); at-- > 1;) {
      for (uint32_t other = edges[at].source; other != dominator;) {
        uint32_t& later = other > dominator ? other : dominator;
        later = passed_[later].dominator;
      }
    }
    logic_.name("reached");
    passed_[node] = {dominator,
                     always_follows(node, dominator) ? passed_[dominator].predicate : any_of(edges)};
    for (size_t at = 0; at < edges[0].values.size(); ++at) {
      Options options;
      for (const Edge& edge : edges) options.push_back({edge.predicate, edge.values[at].value});
      values_[edges[0].values[at].key] = choose(options);
    }
  }

  void leave(Body& body) {
    body.failures = checks_.take_failures();
    logic_.name("leave");
    std::vector<Options> options;  // like body.outlives
    for (const auto& [target, edges] : leaving_) {
      body.exits.push_back({target, leaving_.size() > 1 ? any_of(edges) : 1});
      for (const Edge& edge : edges) {
        for (const auto [key, value] : edge.values) {
          if (slots_[key] == kNone) {
            slots_[key] = options.size();
            options.emplace_back();
            body.outlives.push_back(key);
          }
          options[slots_[key]].push_back({edge.predicate, value});
        }
      }
    }
    std::vector<const Value*> read(options.size());
    for (const auto [key, value] : body.reads) {
      if (slots_[key] != kNone) read[slots_[key]] = value;
    }
    const bool repeats = body.again().has_value();
    for (const Key key : body.outlives) {
      const uint32_t slot = std::exchange(slots_[key], kNone);
      const Value *value = choose(options[slot]), *before = read[slot];
      if (before && before->bits == value->bits) continue;
      variables_.variable(key);
      Write& write = body.writes.emplace_back(Write{key, value->bits, before, {}});
      if (repeats && before && before->linear.terms == value->linear.terms)
        write.step = value->linear.offset - before->linear.offset;
    }
  }

  void run(Body& body, uint32_t node, Requests& requests) {
    const uint32_t block = flow_.nodes[node].block;
    SmallVector<const Value*, 8> operands;
    uint32_t accesses = 0;
    for (uint32_t index = code_.blocks[block].first; index <= code_.last_of(block); ++index) {
      const Instruction& instruction = code_.instructions[index];
      if (instruction.opcode == Opcode::Phi) continue;
      logic_.origin = {code_.name_of(index), 0, code_.place_of(index)};
      operands.clear();
      for (const Operand& each : instruction.operands) operands.push_back(operand(each));
      if (instruction.opcode == Opcode::Alloca) {
        values_[index] = evaluator_.plain(code_.pointer(instruction.array));
      } else if (is_memory(instruction.opcode)) {
        access(index, operands, node, accesses++, requests);
      } else if (index != code_.last_of(block)) {
        values_[index] = evaluator_.evaluate(index, operands, analysis_.uses[index] == 1);
        if (!is_constant(values_[index]->bits)) body.operations.push_back(index);
      }
    }
    if (!code_.targets(block).empty()) return branch(body, node, operands);
    if (const uint32_t fault = code_.instructions[code_.last_of(block)].fault; fault != kNone)
      checks_.fail(fault, passed_[node].predicate);
    const Binding result{lowered_.result, operands.empty() ? nullptr : operands[0]};
    exit_to(kFinish, {node, passed_[node].predicate, edges_.keep(View<Binding>(&result, operands.size()))});
  }

  void exit_to(uint32_t region, const Edge& edge) {
    auto found =
        std::find_if(leaving_.begin(), leaving_.end(), [&](auto& each) { return each.first == region; });
    if (found == leaving_.end()) found = leaving_.insert(found, {region, {}});
    found->second.push_back(edge);
  }

  void branch(Body& body, uint32_t node, View<const Value*> operands) {
    const Node& from = flow_.nodes[node];
    const Bits conditions = conditions_of(from, operands);
    passed_[node].ways_out = conditions.size() - std::count(conditions.begin(), conditions.end(), 0);
    for (size_t at = 0; at < conditions.size(); ++at) {
      if (!conditions[at]) continue;
      const uint32_t target = from.successors[at];
      const Node& to = flow_.nodes[target];
      SmallVector<Binding, 64> kept;
      // A call keeps what its caller needs afterwards, and a return hands on only the result.
      const Node& needing = from.continuation == kNone ? to : flow_.nodes[from.continuation];
      reached_[to.region] = reached_[needing.region] = true;
      for (const Key key : analysis_.live_in[needing.block]) {
        if (code_.function_of(key) == code_.blocks[from.block].function) kept.push_back({key, values_[key]});
      }
      for (const Key phi : analysis_.phis[to.block]) {
        const std::vector<Operand>& incoming = code_.instructions[phi].operands;
        const auto is_ours = [&](const Operand& each) { return each.block == from.block; };
        kept.push_back({phi, operand(*std::find_if(incoming.begin(), incoming.end(), is_ours))});
      }
      for (const Binding& word : variables_.initial_words) kept.push_back({word.key, values_[word.key]});
      const bool stays = to.region == body.region && target > node;
      if (const uint32_t resumes = flow_.regions[to.region].resumes; resumes != kNone && !stays)
        kept.push_back({lowered_.resuming, evaluator_.plain({target == resumes})});
      const Bit condition = passed_[node].ways_out == 1 ? 1 : conditions[at];
      const Edge edge{node, logic_.all({passed_[node].predicate, condition}), edges_.keep(kept)};
      body.edges.emplace_back(node, target);
      if (stays) {
        arriving_[target].push_back(edge);
      } else {
        exit_to(to.region, edge);
      }
    }
  }

  // When the branch goes to each of the node's successors.
  Bits conditions_of(const Node& node, View<const Value*> operands) {
    const Instruction& last = code_.instructions[code_.last_of(node.block)];
    Bits blocks, ways;
    if (last.opcode == Opcode::Switch) {
      for (size_t at = 1; at < operands.size(); ++at) {
        blocks.push_back(last.operands[at].block);
        ways.push_back(logic_.equal(operands[0]->bits, operands[at]->bits));
      }
    } else if (!operands.empty()) {
      blocks.push_back(last.targets[0]);
      ways.push_back(operands[0]->bits[0]);
    }
    blocks.push_back(last.targets.back());
    ways.push_back(logic_.not_(logic_.any(ways)));
    Bits conditions;
    for (const uint32_t successor : node.successors) {
      Bits leading;
      for (size_t at = 0; at < ways.size(); ++at) {
        if (blocks[at] == flow_.nodes[successor].block) leading.push_back(ways[at]);
      }
      const bool uncalled = analysis_.calls.returns(node.block) && !reached_[flow_.nodes[successor].region];
      conditions.push_back(uncalled ? 0 : logic_.any(leading));
    }
    return conditions;
  }

  void access(uint32_t index, View<const Value*> operands, uint32_t node, uint32_t position,
              Requests& requests) {
    const Instruction& instruction = code_.instructions[index];
    const Value& pointer = *operands.back();
    const bool store = instruction.opcode == Opcode::Store;
    Choices loaded;
    SmallVector<Target, 4> in_sram;
    for (const auto [array, chosen, predicate] :
         checks_.targets_of(index, pointer.bits, passed_[node].predicate)) {
      const Memory& memory = memories_[array];
      if (store && memory.constant()) continue;
      if (memory.in_sram() && !known_.in_registers[array]) {
        in_sram.push_back({array, chosen, predicate});
        continue;
      }
      const auto file = known_.files.find(array);
      const bool is_file = file != known_.files.end();
      const bool direct =
          is_file ? file->second.contains(flow_.nodes[node].region) : known_.in_registers[array];
      Bits bits;
      for (uint32_t word = 0; word < instruction.width / memory.width(); ++word) {
        const BitView data =
            store ? operands[0]->bits.slice(word * memory.width(), memory.width()) : BitView();
        const Bits word_index = requests.word_index(array, pointer.bits, word);
        if (!direct) {
          const uint32_t skip = word * memory.word_bytes;
          const Linear address{pointer.linear.terms, (pointer.linear.offset + skip) & code_.offset_mask()};
          bits.append(
              requests.access({nullptr, array, store, address, node, position, skip, instruction.is_volatile},
                              word_index, predicate, data, is_file));
        } else if (least(word_index) < memory.words) {
          const Value*& held = values_[variables_.word(array, least(word_index))];
          bits.append(held->bits);
          if (store) held = evaluator_.plain(logic_.mux(chosen, data, held->bits));
        }
      }
      if (!store) loaded.push_back({chosen, logic_.keep(resize(bits, instruction.width))});
    }
    if (!in_sram.empty()) {
      loaded.push_back(requests.access_sram(
          index, {nullptr, 0, store, pointer.linear, node, position, 0, instruction.is_volatile}, in_sram,
          pointer.bits, passed_[node].predicate, store ? operands[0]->bits : BitView()));
    }
    if (store) return;
    const Bits word = loaded.empty() ? constant(0, instruction.width) : logic_.pick(loaded);
    values_[index] = evaluator_.plain(narrow(word, instruction));
  }

  const Analysis& analysis_;
  const Code& code_;
  const ControlFlow& flow_;
  const Memories& memories_;
  const Knowledge& known_;
  Lowered& lowered_;
  Arithmetic& logic_;
  Evaluator evaluator_;
  Variables variables_;
  Arena edges_;
  std::vector<const Value*> values_;                             // by key, in the node that is being run
  std::vector<uint32_t> slots_;                                  // by key, for enter() and leave()
  std::vector<std::vector<Edge>> arriving_;                      // by node
  std::vector<Passage> passed_;                                  // by node
  std::vector<bool> reached_;                                    // by region
  std::vector<std::pair<uint32_t, std::vector<Edge>>> leaving_;  // by the region that they go to
  Checks checks_{analysis_, logic_, variables_};
};

}  // namespace

void lower(const Analysis& analysis, const ControlFlow& flow, const Memories& memories,
           const Knowledge& known, Lowered& lowered) {
  lowered.indexed_freely.resize(memories.size());
  for (const Memory& memory : memories) lowered.families.push_back(memory.family);
  Lowering(analysis, flow, memories, known, lowered).lower();
}

}  // namespace pqdse::compiler
