#include "engine/static/roster.hpp"

namespace pqdse::compiler {

void Roster::begin(const Body& body, const Schedule& schedule) {
  const uint32_t first = spans_.empty() ? 0 : spans_.back().first + spans_.back().interval + 1;
  const bool repeats = body.again().has_value();
  spans_.push_back({&body, first, repeats ? schedule.interval : schedule.length, repeats});
}

void Roster::work(uint32_t cell, Bit stage, int32_t first, int32_t last) {
  const Span& span = spans_.back();
  const uint32_t interval = span.interval, start = first % interval;
  const uint32_t end = start + std::min(last - first + 1, span.interval);
  work_.push_back({cell, span.first + start, span.first + std::min(end, interval), stage});
  if (end > interval) work_.push_back({cell, span.first, span.first + end - interval});
}

void Roster::read(uint32_t cell, int32_t last) {
  accesses_.push_back({cell, static_cast<uint32_t>(spans_.size() - 1), last});
}

void Roster::write(uint32_t cell, Bit stage, BitView value, int32_t cycle) {
  accesses_.push_back({cell, static_cast<uint32_t>(spans_.size() - 1), cycle, stage, value});
}

size_t Roster::body_of(uint32_t phase) const {
  return std::ranges::upper_bound(spans_, phase, {}, &Span::first) - spans_.begin() - 1;
}

// By body. One call follows another.
std::vector<std::vector<uint32_t>> Roster::predecessors() const {
  std::vector<std::vector<uint32_t>> before(spans_.size());
  std::map<uint32_t, uint32_t> bodies{{kFinish, 0}};
  for (uint32_t at = 0; at < spans_.size(); ++at) bodies[spans_[at].body->region] = at;
  for (uint32_t at = 0; at < spans_.size(); ++at) {
    for (const Exit& exit : spans_[at].body->exits) before[bodies.at(exit.region)].push_back(at);
  }
  return before;
}

// A variable must be kept on every way from a write to a read.
void Roster::add_variable(View<Access> accesses, const std::vector<std::vector<uint32_t>>& before,
                          std::vector<Duty>& duties) const {
  enum Mark : uint8_t { kWritten = 1, kNeeded = 2, kPassed = 4 };
  std::vector<uint8_t> marks(spans_.size());
  Bits pending;
  const uint32_t cell = accesses[0].cell;
  const auto need = [&](uint32_t body) {
    if (!(marks[body] & kNeeded)) pending.push_back(body);
    marks[body] |= kNeeded;
  };
  for (const Access& each : accesses) {
    const Span& span = spans_[each.body];
    const uint32_t end = span.first + span.interval + 1, next = span.first + each.cycle + 1;
    if (each.stage) {
      marks[each.body] |= kWritten;
      duties.push_back({cell, span.repeats ? span.first : next, end, each.stage, each.value});
    } else {
      need(each.body);
      duties.push_back({cell, span.first, span.repeats ? end : next});
    }
  }
  for (size_t next = 0; next < pending.size(); ++next) {
    for (const uint32_t body : before[pending[next]]) {
      if (marks[body] & (kWritten | kPassed)) continue;
      marks[body] |= kPassed;
      need(body);
      duties.push_back({cell, spans_[body].first, spans_[body].first + spans_[body].interval + 1});
    }
  }
}

std::vector<Duty> Roster::duties(const Netlist& netlist, uint32_t kept) const {
  std::vector<Duty> duties = work_;
  std::vector<uint32_t> asked(netlist.cell_count());
  for (const Duty& duty : work_) asked[duty.cell] += duty.select != 0;
  std::erase_if(duties, [&](const Duty& duty) { return netlist.cell(duty.cell).askers != asked[duty.cell]; });
  std::vector<Access> accesses = accesses_;
  std::ranges::stable_sort(accesses, {}, &Access::cell);
  const auto before = predecessors();
  for (size_t start = 0, end = 0; start < accesses.size(); start = end) {
    bool written = false;
    for (; end < accesses.size() && accesses[end].cell == accesses[start].cell; ++end)
      written |= accesses[end].stage != 0;
    if (written && accesses[start].cell != kept)
      add_variable(View<Access>(accesses).slice(start, end - start), before, duties);
  }
  return duties;
}

}  // namespace pqdse::compiler
