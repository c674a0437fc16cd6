// What the hardware shares with its caller, what it must assume, and why it may not be built at all.
#include "tracer/finish/steps.hpp"

namespace pqdse::tracer {
namespace {

class Boundary {
 public:
  Boundary(Plan& plan, const Proof& proof, const std::vector<Extent>& extents, const std::vector<Home>& homes)
      : plan_(plan), program_(plan.program), proof_(proof), extents_(extents), homes_(homes) {}

  void describe() {
    for (uint32_t root = 0; root < plan_.declared; root++) open_window(root);
    check_bounds();
    pair_windows();
    check_loops();
    list_faults();
    find_obstacles();
  }

 private:
  uint32_t assume(const Assumption& assumption) {
    std::vector<Assumption>& all = program_.assumptions;
    const auto known = std::ranges::find_if(all, [&](const Assumption& each) {
      return each.place == assumption.place && each.text == assumption.text;
    });
    if (known != all.end()) return known - all.begin();
    all.push_back(assumption);
    return all.size() - 1;
  }

  void obstruct(const std::string& where, const std::string& reason) {
    const std::string text = where + ": " + reason;
    if (std::ranges::find(program_.obstacles, text) == program_.obstacles.end())
      program_.obstacles.push_back(text);
  }

  bool is_shared(uint32_t root) const {
    if (!extents_[root].used) return false;
    const Array& array = program_.arrays[homes_[root].array];
    return (array.kind == ArrayKind::Argument || array.kind == ArrayKind::Global) && !array.internal;
  }

  void open_window(uint32_t id) {
    if (!is_shared(id)) return;
    const Root& root = plan_.roots[id];
    const RootProof& proof = proof_.roots[id];
    const Extent& extent = extents_[id];
    const auto spans = [&](const std::vector<Interval>& runs) {
      const auto inside = [&](Wide at) {
        return static_cast<uint32_t>(std::clamp<Wide>(at + extent.before, 0, extent.bytes()));
      };
      std::vector<Span> found;
      for (const Interval& run : runs) {
        if (inside(run.low) < inside(run.high + 1)) found.push_back({inside(run.low), inside(run.high + 1)});
      }
      return found;
    };
    // Code that wipes a key stores its zeros that way only so that no compiler drops them.
    const auto is_volatile = [&](const auto& reach) {
      const Instruction& access = program_.instructions[reach.first];
      const bool wipes = access.opcode == Opcode::Store && access.operands[0].kind == OperandKind::Constant &&
                         access.operands[0].constant == 0;
      return reach.second == id && access.is_volatile && !wipes;
    };
    window_roots_.push_back(id);
    program_.windows.push_back({
        .name = root.name,
        .array = homes_[id].array,
        .parameter = root.parameter,
        .before = static_cast<uint32_t>(extent.before),
        .bytes = static_cast<uint32_t>(extent.bytes()),
        .offset = homes_[id].offset,
        .size_source = extent.source,
        .external = root.external,
        .symbol = root.symbol,
        .is_volatile = std::ranges::any_of(plan_.reaches, is_volatile),
        .word_bytes = extent.word_bytes,
        // The prover does not follow the contents of a constant.
        .may_read = spans(root.kind == ArrayKind::Constant ? std::vector{kAnywhere} : proof.may_read),
        .may_write = spans(proof.may_write),
        .always_read = spans(proof.always_read),
        .always_written = spans(proof.always_written),
    });
  }

  void check_bounds() {
    for (uint32_t id = 0; id < program_.instructions.size(); id++)
      program_.instructions[id].in_bounds =
          is_memory(program_.instructions[id].opcode) && !proof_.lost.contains(id);
    for (const auto& [id, root] : plan_.reaches) {
      const Extent& extent = extents_[root];
      const auto reach = proof_.reaches[id].find(root);
      if (reach == proof_.reaches[id].end() ||
          (reach->second.low >= -Wide{extent.before} && reach->second.high < extent.after)) {
        continue;
      }
      program_.instructions[id].in_bounds = false;
      Array& array = program_.arrays[homes_[root].array];
      if (array.assumption == kNone)
        array.assumption =
            assume({AssumptionKind::Size, place(program_, id), size_claim(homes_[root].array), array.name});
    }
  }

  std::string size_claim(uint32_t array) const {
    const Array& whole = program_.arrays[array];
    if (whole.kind == ArrayKind::Local && std::ranges::count(homes_, array, &Home::array) > 1)
      return "accesses stay within the " + std::to_string(whole.bytes) + " bytes of " + whole.name +
             " and the locals beside it";
    std::string text;
    for (uint32_t root = 0; root < homes_.size(); root++) {
      const Extent& extent = extents_[root];
      if (homes_[root].array != array || !extent.used) continue;
      text += (text.empty() ? "accesses stay within " : " and ") + std::to_string(extent.after) +
              " bytes of " +
              (homes_[root].offset == kNone ? plan_.roots[root].name : program_.arrays[array].name);
      if (extent.before) text += ", or " + std::to_string(extent.before) + " before it";
    }
    return text;
  }

  void pair_windows() {
    std::vector<Window>& windows = program_.windows;
    std::string pairs;
    std::set<std::string> written;
    for (uint32_t i = 0; i < windows.size(); i++) {
      for (uint32_t j = 0; j < windows.size(); j++) {
        Window& a = windows[i];
        const Window& b = windows[j];
        if (a.array == b.array || (a.parameter == kNone && b.parameter == kNone)) continue;
        if (a.may_write.empty() && b.may_write.empty()) continue;
        if (!a.may_write.empty()) written.insert(a.name);
        if (!works_in_place(proof_, window_roots_[i], window_roots_[j])) continue;
        a.in_place.push_back(j);
        if (i < j)
          pairs += (pairs.empty() ? ", except that these may be equal: " : "; ") + a.name + " and " + b.name;
      }
    }
    std::string names;
    for (const std::string& name : written) names += (names.empty() ? "" : ", ") + name;
    if (!written.empty())
      assume({AssumptionKind::Overlap, plan_.place, "no other array overlaps " + names + pairs});
  }

  // The prover keeps roots apart, so its word does not hold for a loop that writes an array of several.
  void check_loops() {
    for (const auto& [id, root] : plan_.reaches) {
      const Instruction& store = program_.instructions[id];
      const auto is_alias = [&](const Home& home) {
        return home.array == homes_[root].array && home.offset == kNone;
      };
      if (store.opcode != Opcode::Store || std::ranges::none_of(homes_, is_alias)) continue;
      const Block& block = program_.blocks[store.block];
      for (uint32_t loop = block.loop; loop != kNone; loop = program_.loops[loop].parent)
        program_.loops[loop].proved_independent = false;
      for (Loop& loop : program_.loops) loop.proved_independent &= block.function == 0 || loop.innermost;
    }
    for (Loop& loop : program_.loops) {
      if (!loop.independent || loop.proved_independent) continue;
      loop.assumption = assume({AssumptionKind::Independence, place(program_, loop.file, loop.line),
                                "the iterations of loop " + loop.label + " are independent", loop.label});
    }
  }

  void list_faults() {
    for (Instruction& exit : program_.instructions) {
      if (exit.fault != kNone) exit.fault = assume(plan_.faults[exit.fault]);
    }
    for (const Assumption& promise : plan_.promises) assume(promise);
  }

  void find_obstacles() {
    for (const uint32_t id : proof_.lost) {
      obstruct(
          place(program_, id),
          "hardware cannot follow this pointer, which is made from an integer or comes from the caller's "
          "memory at a place that varies. Pass each array as an argument.");
    }
    for (const auto& [id, root] : proof_.pointer_stores) {
      if (!is_shared(root)) continue;
      obstruct(place(program_, id),
               "this leaves a pointer in '" + plan_.roots[root].name +
                   "', where the caller can see it, and hardware has addresses of its own. "
                   "Store an index instead.");
    }
    for (const auto& [a, b] : proof_.compared) {
      if (homes_[a].array != kNone || homes_[b].array != kNone) continue;
      obstruct(plan_.place, "'" + plan_.roots[a].name + "' and '" + plan_.roots[b].name +
                                "' are compared but never accessed. Pass their distance instead.");
    }
    for (uint32_t id = 0; id < plan_.declared; id++) {
      if (extents_[id].source != SizeSource::Trace) continue;
      const Root& root = plan_.roots[id];
      obstruct(root.place, "nothing tells how many bytes '" + root.name +
                               "' has. Declare it as an array, or give " + "--sizes " + root.name +
                               "=BYTES (`sizes` in a study).");
    }
  }

  Plan& plan_;
  Program& program_;
  const Proof& proof_;
  const std::vector<Extent>& extents_;
  const std::vector<Home>& homes_;
  std::vector<uint32_t> window_roots_;
};

}  // namespace

void describe_boundary(Plan& plan, const Proof& proof, const std::vector<Extent>& extents,
                       const std::vector<Home>& homes) {
  Boundary(plan, proof, extents, homes).describe();
}

}  // namespace pqdse::tracer
