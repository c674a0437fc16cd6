#include "engine/static/roster.hpp"

namespace pqdse::compiler {

void Roster::begin(const Body& body, const Schedule& schedule) {
  const uint32_t first = spans_.empty() ? 0 : spans_.back().window() + spans_.back().overlap + 1;
  const bool repeats = body.again().has_value();
  spans_.push_back({&body, repeats ? schedule.interval : schedule.length, schedule.handover(),
                    schedule.overlap, repeats, first});
}

void Roster::work(uint32_t cell, Bit stage, int32_t first, int32_t last) {
  work_.push_back({cell, static_cast<uint32_t>(spans_.size() - 1), first, last, stage});
}

void Roster::read(uint32_t cell, int32_t last) {
  accesses_.push_back({cell, static_cast<uint32_t>(spans_.size() - 1), 0, last});
}

void Roster::write(uint32_t cell, Bit stage, BitView value, int32_t cycle) {
  accesses_.push_back({cell, static_cast<uint32_t>(spans_.size() - 1), cycle + 1, cycle + 1, stage, value});
}

size_t Roster::body_of(uint32_t phase) const {
  return std::ranges::upper_bound(spans_, phase, {}, &Span::first) - spans_.begin() - 1;
}

// One call follows another.
void Roster::link() {
  std::map<uint32_t, uint32_t> bodies{{kFinish, 0}};
  for (uint32_t at = 0; at < spans_.size(); ++at) bodies[spans_[at].body->region] = at;
  for (uint32_t at = 0; at < spans_.size(); ++at) {
    for (const Exit& exit : spans_[at].body->exits) spans_[bodies.at(exit.region)].predecessors.push_back(at);
  }
}

// While the next region begins. A loop's earlier passes come to the same stages sooner.
void Roster::add_ending(const Entry& entry) {
  const Span& span = spans_[entry.body];
  for (int32_t start = span.handover; span.overlap && start <= entry.last; start += span.interval) {
    const int32_t first = std::max(entry.first - start, 0), last = entry.last - start;
    duties_.push_back({entry.cell, span.window() + first, span.window() + last + 1});
    if (!span.repeats) break;
  }
}

// While the region before it ends. A loop's later passes come to the same stages again.
void Roster::add_beginning(const Entry& entry) {
  const Span& span = spans_[entry.body];
  for (const uint32_t body : span.predecessors) {
    const Span& before = spans_[body];
    if (body == entry.body || !before.overlap) continue;
    for (int32_t start = 0; start + entry.first <= before.overlap; start += span.interval) {
      const int32_t last = std::min(entry.last, before.overlap - start) + start;
      duties_.push_back({entry.cell, before.window() + start + entry.first, before.window() + last + 1});
      if (!span.repeats) break;
    }
  }
}

void Roster::add_work(const Entry& work) {
  const Span& span = spans_[work.body];
  const uint32_t interval = span.interval, start = work.first % interval;
  const uint32_t end = start + std::min(work.last - work.first + 1, span.interval);
  duties_.push_back({work.cell, span.first + start, span.first + std::min(end, interval), work.stage});
  if (end > interval) duties_.push_back({work.cell, span.first, span.first + end - interval});
  add_ending(work);
  add_beginning(work);
}

// A variable's register holds something that is needed.
void Roster::add_kept(const Entry& kept) {
  const Span& span = spans_[kept.body];
  const uint32_t first = span.repeats ? 0 : kept.first;
  const uint32_t last = span.repeats ? span.interval : std::min(kept.last, span.interval);
  duties_.push_back({kept.cell, span.first + first, span.first + last + 1, kept.stage, kept.value});
  add_beginning(kept);
}

// A variable must be kept on every way from a write to a read.
void Roster::add_variable(View<Entry> accesses) {
  enum Mark : uint8_t { kWritten = 1, kNeeded = 2, kPassed = 4 };
  std::vector<uint8_t> marks(spans_.size());
  Bits pending;
  const auto need = [&](uint32_t body) {
    if (!(marks[body] & kNeeded)) pending.push_back(body);
    marks[body] |= kNeeded;
  };
  for (Entry each : accesses) {
    add_ending(each);
    if (each.stage) {
      marks[each.body] |= kWritten;
    } else {
      need(each.body);
    }
    if (each.stage || spans_[each.body].repeats) each.last = kForever;
    add_kept(each);
  }
  for (size_t next = 0; next < pending.size(); ++next) {
    for (const uint32_t body : spans_[pending[next]].predecessors) {
      if (marks[body] & (kWritten | kPassed)) continue;
      marks[body] |= kPassed;
      need(body);
      add_kept({accesses[0].cell, body, 0, kForever});
    }
  }
}

std::vector<Duty> Roster::duties(const Netlist& netlist, uint32_t kept) {
  link();
  std::vector<uint32_t> asked(netlist.cell_count());
  for (const Entry& work : work_) ++asked[work.cell];
  for (const Entry& work : work_) {
    if (netlist.cell(work.cell).askers == asked[work.cell]) add_work(work);
  }
  std::ranges::stable_sort(accesses_, {}, &Entry::cell);
  for (size_t start = 0, end = 0; start < accesses_.size(); start = end) {
    bool written = false;
    for (; end < accesses_.size() && accesses_[end].cell == accesses_[start].cell; ++end)
      written |= accesses_[end].stage != 0;
    if (written && accesses_[start].cell != kept)
      add_variable(View<Entry>(accesses_).slice(start, end - start));
  }
  return std::move(duties_);
}

}  // namespace pqdse::compiler
