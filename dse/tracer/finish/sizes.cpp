// How much of the caller's memory the hardware must hold. How far a run happened to read only checks it.
#include "tracer/finish/steps.hpp"
#include "tracer/report.hpp"

namespace pqdse::tracer {
namespace {

// A proved size needs no check, so it is worth some bytes more than main's object. But a bound that follows
// only from the width of an index can be far beyond anything that the caller would pass.
constexpr uint64_t kProofOverObject = 2;
constexpr uint64_t kSmallProof = 1 << 10;
constexpr uint64_t kLargestProof = 1 << 24;

struct Seen {
  uint64_t touched_before = 0, touched_after = 0;
  uint64_t object_before = 0, object_after = 0;
  uint64_t least_after = UINT64_MAX;  // of the smallest object
  bool has_object = false;
  bool lacks_object = false;
  bool always_null = true;
  uint64_t widest_access = 1;
};

std::vector<Seen> survey(const Plan& plan, const std::vector<RecordedCall>& calls) {
  std::vector<Seen> all(plan.roots.size());
  const auto raise = [](uint64_t& most, int64_t value) { most = std::max<int64_t>(most, value); };
  for (const RecordedCall& call : calls) {
    for (const Region& region : call.regions) {
      Seen& seen = all[region.root];
      raise(seen.touched_before, -region.low);
      raise(seen.touched_after, region.high);
      raise(seen.object_before, -std::min(region.object_low, region.low));
      raise(seen.object_after, std::max(region.object_high, region.high));
      if (region.has_object()) seen.least_after = std::min<uint64_t>(seen.least_after, region.object_high);
      seen.always_null &= !region.pointer;
      seen.has_object |= region.has_object();
      seen.lacks_object |= !region.has_object() && region.low < region.high;
    }
  }
  for (const auto& [instruction, root] : plan.reaches)
    raise(all[root].widest_access, plan.words[instruction]);
  return all;
}

struct Side {
  uint64_t bytes;
  SizeSource source;
};

Side proved_or_passed(Wide proved, uint64_t object, const Seen& seen) {
  const bool known = seen.has_object && !seen.lacks_object;
  if (proved <= (known ? std::max(kProofOverObject * object, kSmallProof) : kLargestProof))
    return {static_cast<uint64_t>(std::max<Wide>(proved, 0)), SizeSource::Proof};
  return {object, known ? SizeSource::Object : SizeSource::Trace};
}

Extent extent_of(const Root& root, const Seen& seen, Interval reach, std::optional<uint64_t> given) {
  // A run that does what C leaves undefined can go where no proof does.
  if (reach.low > -Wide{seen.touched_before} && seen.touched_before) reach.low = -kFar;
  if (reach.high + 1 < seen.touched_after && seen.touched_after) reach.high = kFar;
  if (!given && root.declared && seen.touched_before == 0 && seen.touched_after <= root.declared) {
    // Hardware may read ahead as far as is declared, which it must not if main passes less.
    const bool all_there = seen.least_after >= root.declared;
    const bool tighter = reach.low >= 0 && reach.high + all_there < root.declared;
    return {0, tighter ? static_cast<uint64_t>(reach.high + 1) : root.declared,
            tighter ? SizeSource::Proof : SizeSource::Declaration, true};
  }
  // Room for one access lets the hardware tell that a call has passed more.
  if (!given && seen.always_null && root.kind == ArrayKind::Argument &&
      (reach.low < 0 || reach.high >= kLargestProof))
    return {0, seen.widest_access, SizeSource::Object, true};
  Side before = proved_or_passed(root.kind == ArrayKind::Local ? 0 : -reach.low, seen.object_before, seen);
  const Side after =
      given ? Side{*given, SizeSource::User} : proved_or_passed(reach.high + 1, seen.object_after, seen);
  if (given && seen.touched_before == 0 && before.source != SizeSource::Proof) before = {0, SizeSource::User};
  const uint64_t words = (before.bytes + seen.widest_access - 1) / seen.widest_access;
  const bool descends = before.bytes > 0 && (before.source == SizeSource::Proof || seen.touched_before > 0);
  return {words * seen.widest_access, after.bytes, std::max(before.source, after.source), true, descends};
}

void check_sizes(const Plan& plan, const std::vector<Seen>& seen, const Sizes& sizes) {
  std::string names;
  for (const Root& root : plan.roots) {
    if (!root.bytes) names += (names.empty() ? "" : ", ") + root.name;
  }
  for (const auto& [name, bytes] : sizes) {
    const auto root =
        std::ranges::find_if(plan.roots, [&](const Root& each) { return !each.bytes && each.name == name; });
    if (root == plan.roots.end()) {
      refuse("sizes: '" + name + "' is no pointer or variable-length array of " +
             plan.program.functions[0].name +
             (names.empty() ? ", which has none." : ". Choose from: " + names + "."));
    }
    if (const uint64_t touched = seen[root - plan.roots.begin()].touched_after; touched > bytes) {
      refuse("sizes: '" + name + "' is given " + std::to_string(bytes) + " bytes, but main's call reaches " +
             std::to_string(touched) + ". Sizes are in bytes, from the pointer on.");
    }
  }
}

}  // namespace

std::vector<Extent> choose_sizes(const Plan& plan, const std::vector<RecordedCall>& calls, const Proof& proof,
                                 const Sizes& sizes) {
  const std::vector<Seen> seen = survey(plan, calls);
  check_sizes(plan, seen, sizes);
  std::vector<bool> accessed(plan.roots.size());
  for (const auto& [instruction, root] : plan.reaches) accessed[root] = true;
  std::vector<Extent> extents;
  for (size_t id = 0; id < plan.roots.size(); id++) {
    const Root& root = plan.roots[id];
    const std::optional<Interval>& reach = proof.roots[id].reach;
    if (root.shrinks && reach && reach->low >= 0 && reach->high < root.bytes) {
      extents.push_back({0, static_cast<uint64_t>(reach->high + 1), SizeSource::Proof, true});
      continue;
    }
    if (root.bytes || (!accessed[id] && root.kind != ArrayKind::Local)) {
      extents.push_back({0, root.bytes, SizeSource::Declaration, root.bytes > 0});
      continue;
    }
    const auto given = sizes.find(root.name);
    extents.push_back(extent_of(root, seen[id], reach.value_or(Interval{0, -1}),
                                given == sizes.end() ? std::nullopt : std::optional(given->second)));
  }
  for (size_t id = 0; id < extents.size(); id++) extents[id].word_bytes = seen[id].widest_access;
  return extents;
}

}  // namespace pqdse::tracer
