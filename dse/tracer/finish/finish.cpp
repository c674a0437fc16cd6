#include "tracer/finish/steps.hpp"
#include "tracer/report.hpp"

namespace pqdse::tracer {
namespace {

// The prover may spend this many operations, and this many more for each of the longest call's.
constexpr uint64_t kBaseEffort = 4'000'000;
constexpr uint64_t kEffortPerOperation = 8;
constexpr uint64_t kMaxEffort = 50'000'000;

uint64_t effort_for(const Program& program, const std::vector<RecordedCall>& calls) {
  uint64_t longest = 0;
  for (const RecordedCall& call : calls) {
    uint64_t operations = 0;
    for (const uint32_t block : call.invocation.path) operations += program.blocks[block].size;
    longest = std::max(longest, operations);
  }
  return std::min(kBaseEffort + kEffortPerOperation * longest, kMaxEffort);
}

// Inputs past the 63rd share a bit, which can only make a decision seem to depend on more.
void number_sources(Plan& plan) {
  unsigned next = 0;
  const auto bit = [&] { return uint64_t{1} << std::min(next++, 63U); };
  for (Parameter& parameter : plan.program.functions[0].parameters) {
    if (parameter.array == kNone) parameter.source = bit();
  }
  for (Root& root : plan.roots) {
    if (root.kind == ArrayKind::Argument || root.kind == ArrayKind::Global) root.source = bit();
  }
}

// What one call leaves in a global is there for the next, and overlapping roots hold the same data.
void spread_sources(Plan& plan, const Proof& proof, const std::vector<uint32_t>& groups) {
  const std::vector<Root> roots = plan.roots;
  const auto spread = [&](uint64_t& source) {
    for (uint64_t before = 0; before != source;) {
      before = source;
      for (size_t id = 0; id < roots.size(); id++) {
        if (roots[id].kind == ArrayKind::Global && proof.roots[id].sources & source)
          source |= roots[id].source;
      }
    }
  };
  for (Parameter& parameter : plan.program.functions[0].parameters) spread(parameter.source);
  for (size_t id = 0; id < roots.size(); id++) {
    for (size_t other = 0; other < roots.size(); other++) {
      if (groups[other] == groups[id]) plan.roots[id].source |= roots[other].source;
    }
    spread(plan.roots[id].source);
  }
}

// From the first byte that every call touches to the last, or to the pointer.
Interval always_touched(const RootProof& proof) {
  Interval all{0, -1};
  for (const auto* runs : {&proof.always_read, &proof.always_written}) {
    for (const Interval& run : *runs) all = {std::min(all.low, run.low), std::max(all.high, run.high)};
  }
  return all;
}

// If only some calls go below a pointer, and only some reach the end of the window under it, no driver can
// tell whose the bytes between are. One array serves both.
void add_undecidable(Overlaps& overlaps, const Plan& plan, const Proof& proof,
                     const std::vector<Extent>& extents) {
  const auto is_callers = [&](uint32_t root) {
    return extents[root].used && plan.roots[root].kind != ArrayKind::Local;
  };
  for (uint32_t upper = plan.globals; upper < plan.declared; upper++) {
    if (!is_callers(upper)) continue;
    const RootProof& proved = proof.roots[upper];
    if (!extents[upper].descends || (proved.reach && always_touched(proved).low <= proved.reach->low))
      continue;
    for (uint32_t lower = plan.globals; lower < plan.declared; lower++) {
      const Extent& extent = extents[lower];
      const bool certain = extent.source == SizeSource::Declaration || extent.source == SizeSource::User ||
                           always_touched(proof.roots[lower]).high + 1 >= extent.after;
      if (lower != upper && is_callers(lower) && !certain) overlaps[std::minmax(lower, upper)] = false;
    }
  }
}

// The driver parts two windows that meet at the upper one's pointer, or at the lowest byte that it always
// touches. A traced call that crosses that border needs them in one array, though no byte is touched twice.
void add_contested(Overlaps& overlaps, const Plan& plan, const Proof& proof,
                   const std::vector<Extent>& extents, const RecordedCall& call) {
  const auto check = [&](const Region& lower, const Region& upper) {
    if (lower.pointer + extents[lower.root].after <= upper.pointer - extents[upper.root].before) return;
    // Which objects are neighbours is up to the linker, and must not shape the hardware.
    if (lower.has_object() && lower.pointer + lower.object_high <= upper.pointer) return;
    const Wide border = always_touched(proof.roots[upper.root]).low;
    if (upper.low < border || lower.high > Wide{upper.pointer - lower.pointer} + border)
      overlaps.try_emplace(std::minmax(lower.root, upper.root), true).first->second &=
          lower.pointer == upper.pointer;
  };
  for (uint32_t one = plan.globals; one < plan.declared; one++) {
    for (uint32_t other = 0; other < one; other++) {
      const Region &a = call.regions[one], &b = call.regions[other];
      if (!extents[one].used || !extents[other].used || !a.pointer || !b.pointer) continue;
      if (plan.roots[one].kind == ArrayKind::Local || plan.roots[other].kind == ArrayKind::Local) continue;
      if (a.pointer <= b.pointer) check(a, b);
      if (b.pointer <= a.pointer) check(b, a);
    }
  }
}

// Aladdin's model keeps every overlap. Hardware keeps only those that separate memories would get wrong, and
// pointers that are compared need one address space.
Groups group_roots(const Plan& plan, const Proof& proof, const Overlaps& overlaps,
                   const std::vector<Extent>& extents) {
  Groups groups(plan.roots.size());
  const auto join = [&](uint32_t a, uint32_t b) {
    // The array is named after the first parameter in it, or else after the first root.
    const auto rank = [&](uint32_t root) {
      return std::tuple(!extents[root].used, root < plan.globals || root >= plan.declared, root);
    };
    a = groups.leader(a);
    b = groups.leader(b);
    groups.join(std::ranges::min(a, b, {}, rank), std::ranges::max(b, a, {}, rank));
  };
  for (const auto& [pair, same_pointer] : overlaps) {
    const auto [a, b] = pair;
    const bool only_read = !is_written(proof.roots[a]) && !is_written(proof.roots[b]);
    const bool separable = b < plan.declared && (only_read || (same_pointer && works_in_place(proof, a, b)));
    if (!plan.flatten || !separable) join(a, b);
  }
  for (const auto& [a, b] : proof.compared) {
    if (plan.roots[a].kind == ArrayKind::Local || plan.roots[b].kind == ArrayKind::Local) continue;
    if (plan.flatten || !extents[groups.leader(a)].used || !extents[groups.leader(b)].used) join(a, b);
  }
  return groups;
}

bool returns_something(const Program& program) {
  return std::ranges::any_of(program.instructions, [&](const Instruction& exit) {
    return exit.opcode == Opcode::Return && program.blocks[exit.block].function == 0 &&
           std::ranges::any_of(exit.operands,
                               [](const Operand& each) { return each.kind != OperandKind::Constant; });
  });
}

// A private global is the hardware's own, unless the kernel has nothing else to show for its work.
void settle_private_globals(Plan& plan, const Proof& proof, const Groups& groups) {
  std::vector<uint32_t> members(plan.roots.size());
  for (uint32_t id = 0; id < members.size(); id++) members[groups.leader(id)]++;
  std::vector<bool> loaded(members.size());
  for (const auto& [instruction, root] : plan.reaches)
    loaded[root] = loaded[root] || plan.program.instructions[instruction].opcode == Opcode::Load;
  for (const auto& [instruction, root] : proof.pointer_stores) loaded[root] = true;  // it can be no output
  bool has_output = returns_something(plan.program);
  bool has_state = false;
  for (uint32_t id = 0; id < members.size(); id++) {
    Root& root = plan.roots[id];
    const bool written = root.kind != ArrayKind::Local && is_written(proof.roots[id]);
    root.is_private =
        root.is_private && plan.flatten && written && (loaded[id] || root.in_a_function) && members[id] == 1;
    (root.is_private ? has_state : has_output) |= written;
  }
  if (!has_output && !has_state) {
    refuse(
        plan.place + ": '" + plan.program.functions[0].name +
        "' has no effect: it writes nothing that its caller can see, and its result does not depend on its "
        "work. Return what it computes, or store that through a pointer.");
  }
  for (uint32_t id = 0; id < members.size(); id++) {
    Root& root = plan.roots[id];
    root.is_private = root.is_private && (has_output || root.in_a_function);
    if (!root.is_private || !loaded[id] || !has_output || !proof.roots[id].may_read.empty()) continue;
    // Every call writes it before reading it, so it carries nothing over.
    root.is_private = false;
    root.kind = ArrayKind::Local;
  }
}

}  // namespace

Overlaps find_overlaps(const Plan& plan, const std::vector<RecordedCall>& calls) {
  struct Touched {
    uint64_t begin, end, pointer;
    uint32_t root;
  };
  Overlaps overlaps;
  for (const RecordedCall& call : calls) {
    std::vector<Touched> all;
    for (const Region& region : call.regions) {
      const Root& root = plan.roots[region.root];
      const int64_t high = std::max<int64_t>(region.high, root.bytes);
      if (root.kind != ArrayKind::Local && region.low < high)
        all.push_back({region.pointer + region.low, region.pointer + high, region.pointer, region.root});
    }
    std::ranges::sort(all, {}, &Touched::begin);
    std::map<uint32_t, Touched> open;  // by root, the one that ends last
    for (const Touched& next : all) {
      std::erase_if(open, [&](const auto& entry) { return entry.second.end <= next.begin; });
      for (const auto& [root, earlier] : open) {
        if (root != next.root)
          overlaps.try_emplace(std::minmax(root, next.root), true).first->second &=
              earlier.pointer == next.pointer;
      }
      if (next.end > open[next.root].end) open[next.root] = next;
    }
  }
  return overlaps;
}

Trace finish_trace(Plan plan, std::vector<RecordedCall> calls, const Sizes& sizes) {
  Overlaps overlaps = find_overlaps(plan, calls);
  Groups overlapping(plan.roots.size());
  for (const auto& [pair, same_pointer] : overlaps) overlapping.join(pair.first, pair.second);
  std::vector<uint32_t> leaders(plan.roots.size());
  for (uint32_t root = 0; root < plan.roots.size(); root++) leaders[root] = overlapping.leader(root);

  number_sources(plan);
  const Proof proof = prove(plan, leaders, effort_for(plan.program, calls));
  spread_sources(plan, proof, leaders);
  drop_unreached_code(plan, proof);
  for (uint32_t id = 0; id < proof.reaches.size(); id++) {
    if (proof.lost.contains(id)) continue;
    for (const auto& [root, reach] : proof.reaches[id]) plan.reaches.emplace(id, root);
  }

  const std::vector<Extent> extents = choose_sizes(plan, calls, proof, sizes);
  if (plan.flatten) {
    add_undecidable(overlaps, plan, proof, extents);
    for (const RecordedCall& call : calls) add_contested(overlaps, plan, proof, extents, call);
  }
  const Groups groups = group_roots(plan, proof, overlaps, extents);
  settle_private_globals(plan, proof, groups);
  const std::vector<Home> homes = place_arrays(plan, calls, groups, extents);
  describe_boundary(plan, proof, extents, pool_locals(plan, calls, extents, homes));
  apply_directives(plan.directives, plan.flatten, plan.program);
  Trace trace{std::move(plan.program), {}, {}};
  for (RecordedCall& call : calls) {
    if (!call.invocation.path.empty()) trace.invocations.push_back(std::move(call.invocation));
  }
  return trace;
}

}  // namespace pqdse::tracer
