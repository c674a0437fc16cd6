#include "tracer/replay/sample.hpp"

#include <algorithm>
#include <cmath>

namespace pqdse::tracer {
namespace {

constexpr double kKindsPerDoubling = 4;

// A local's address says only how deep the stack was.
std::string layout_of(const Plan& plan, const RecordedCall& call) {
  std::string layout;
  for (const Region& each : call.regions) {
    const bool is_local = plan.roots[each.root].kind == ArrayKind::Local;
    for (const int64_t field : {int64_t{each.root}, is_local ? 0 : static_cast<int64_t>(each.pointer),
                                each.low, each.high, each.object_low, each.object_high})
      layout.append(reinterpret_cast<const char*>(&field), sizeof field);
  }
  return layout;
}

}  // namespace

bool Sample::add(RecordedCall&& call, uint64_t length, std::vector<RecordedCall>& calls) {
  const bool counts = std::ranges::any_of(operations_, [](const Operation& each) { return each.depth > 0; });
  const std::pair key(plan_.has_selector ? call.invocation.arguments.at(0) : 0,
                      std::llround(kKindsPerDoubling * std::log2(static_cast<double>(length))));
  const bool keeps = counts && kinds_.try_emplace(key, calls.size(), length).second;
  if (keeps) {
    call.invocation.shares.resize(operations_.size());
  } else {
    Invocation bare;
    bare.arguments = std::move(call.invocation.arguments);
    call.invocation = std::move(bare);
  }
  if (layouts_.insert(layout_of(plan_, call)).second || keeps) calls.push_back(std::move(call));
  for (size_t number = 0; number < operations_.size(); number++) {
    if (operations_[number].depth <= 0) continue;
    const Kind& kind = kinds_.at(key);
    calls[kind.call].invocation.shares[number] +=
        static_cast<double>(length) / static_cast<double>(kind.length);
    operations_[number].calls++;
  }
  return keeps;
}

void Sample::finish(std::vector<RecordedCall>& calls) const {
  if (kinds_.empty()) calls.clear();
  for (const auto& [key, kind] : kinds_) {
    std::vector<double>& shares = calls[kind.call].invocation.shares;
    for (size_t number = 0; number < shares.size(); number++)
      shares[number] /= static_cast<double>(std::max<uint64_t>(operations_[number].calls, 1));
  }
}

}  // namespace pqdse::tracer
