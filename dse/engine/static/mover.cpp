#include "engine/static/mover.hpp"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "engine/memory/bank_map.hpp"

namespace pqdse {

Mover::Mover(const MoverPlan& plan, const MemoryDesign& memory, const StartState& start,
             const Invocation& call, Outcome& totals)
    : plan_(plan),
      totals_(totals),
      port_(plan.obi, plan.beat_bytes > plan.bus_bytes, plan.timing),
      window_of_(memory.scratchpads.size(), kNone) {
  for (const MovedWindow& moved : plan.windows) {
    window_of_.at(moved.array) = std::min<uint32_t>(window_of_.at(moved.array), windows_.size());
    Window& window = windows_.emplace_back();
    static_cast<MovedWindow&>(window) = moved;
    const ScratchpadShape& shape = window.shape = memory.scratchpads[moved.array];
    if (moved.origin_parameter != kNone)
      window.origin = call.arguments.at(moved.origin_parameter) / shape.word_bytes;
    window.first = window.origin - std::min(window.origin, moved.before);
    window.origin -= window.first;
    window.words = window.origin + moved.after;
    window.line_shift = std::countr_zero(kMoverLineBytes / shape.word_bytes);
    window.beat_shift = std::countr_zero(plan.beat_bytes / shape.word_bytes);
    const bool near = start.arrays[moved.array] == Residence::HostCache;
    window.latency = near ? plan.timing.host_read : plan.timing.dram_read;
    window.open(window.low = window.high = window.origin);
    if (!moved.fetches && !moved.flagged) window.high = window.words;
    if (!moved.fetches && moved.flagged) {
      window.unwiped = (window.words + shape.banks - 1) / shape.banks;
      totals.writes[moved.array] += window.words;
    }
    if (plan.obi && moved.flagged) window.written.resize(shape.bytes / shape.word_bytes);
  }
  share_arrays();
}

// As the driver does: of the windows that overlap in an array, the lowest moves the data for all.
void Mover::share_arrays() {
  std::vector<Window*> sorted;
  sorted.reserve(windows_.size());
  for (Window& window : windows_) sorted.push_back(&window);
  std::ranges::stable_sort(sorted, {},
                           [](const Window* each) { return std::pair(each->array, each->first); });
  Window* leader = nullptr;
  for (Window* window : sorted) {
    if (leader == nullptr || leader->array != window->array ||
        leader->first + leader->words <= window->first) {
      leader = window;
      continue;
    }
    leader->words = std::max(leader->words, window->first + window->words - leader->first);
    window->open(window->words = window->low = window->high = 0);
  }
}

void Mover::Window::open(uint32_t from) {
  index = from;
  line = from >> line_shift;
  opening = true;
}

DataPort::Burst Mover::Window::claim() {
  const uint32_t first = opening ? index : line << line_shift;
  const uint32_t last = std::min(stop(), ++line << line_shift) - 1;
  opening = missed = false;
  return {(last >> beat_shift) - (first >> beat_shift) + 1, latency};
}

void Mover::demand(std::span<const BankRequest> words) {
  demand_ = words;
  for (Window& window : windows_) std::tie(window.least, window.beyond) = std::pair(kNone, 0U);
  for (const BankRequest& each : words) {
    if (window_of_[each.array] == kNone) continue;
    auto window = windows_.begin() + window_of_[each.array];
    while (window != windows_.end() && each.word - window->first >= window->words) ++window;
    if (window == windows_.end() || window->array != each.array)
      throw InputError("a traced call reaches outside the memory that its pointers may. Give `sizes`.");
    window->least = std::min(window->least, each.word - window->first);
    window->beyond = std::max(window->beyond, each.word - window->first + 1);
    window->dirty |= each.store;
    if (each.store && !window->written.empty()) window->written.at(each.word) = true;
  }
}

bool Mover::collides(const Window& window) const {
  if (window.unwiped > 0) return window.beyond > 0;
  const uint32_t begin = window.first + window.at_banks.begin, end = window.first + window.at_banks.end;
  if (window.spare_port || begin == end) return false;
  const uint32_t first = begin & ~(window.group - 1);
  const uint32_t bank = bank_of(window.shape, first * window.shape.word_bytes);
  return std::ranges::any_of(demand_, [&](const BankRequest& each) {
    const uint32_t word = first + (each.bank ^ bank);
    return each.array == window.array && word >= begin && word < end;
  });
}

bool Mover::is_cleared(const Window& window) const {
  return std::ranges::all_of(window.follows, [&](uint32_t array) {
    if (window_of_.at(array) == kNone) return true;
    const Window& input = windows_[window_of_[array]];
    return input.high == input.words || input.high >> input.line_shift > window.line;
  });
}

// Sets the window's signals of this cycle, and returns whether the core must wait for it.
bool Mover::look(Window& window) const {
  constexpr uint32_t kOpenLines = 2;
  const bool running = phase_ == Phase::Running;
  const uint32_t stop = window.stop(), last_line = (stop - 1) >> window.line_shift;
  const bool remains = window.opening ? window.index < stop : window.line <= last_line;
  const bool certain = !window.descending && window.line << window.line_shift < window.certain;
  const bool finished = window.early && window.unwiped == 0 && !window.rewritten &&
                        window.line + kOpenLines <= last_line && is_cleared(window);
  window.below = window.least < (window.early ? window.index : window.low);
  window.above = window.beyond > window.high;
  window.wants_read = window.fetches && running && remains && (certain || window.missed);
  window.wants_write = window.dirty && remains && (phase_ == Phase::Draining || (running && finished));
  return window.above || (window.below && !window.early) || collides(window);
}

Mover::Window* Mover::choose(Channel& channel, bool reading) {
  const auto wants = [&](const Window& window) { return reading ? window.wants_read : window.wants_write; };
  auto chosen = std::ranges::find_if(
      windows_, [&](const Window& window) { return reading && window.wants_read && window.starved; });
  if (chosen == windows_.end() && wants(windows_[channel.window])) chosen = windows_.begin() + channel.window;
  if (chosen == windows_.end()) chosen = std::ranges::find_if(windows_, wants);
  if (chosen == windows_.end()) return nullptr;
  channel.window = chosen - windows_.begin();
  channel.burst = chosen->claim();
  return &*chosen;
}

// The writer's pipeline moves on, with the next piece of its burst.
void Mover::flow() {
  beat_ = {leaving_.valid, leaving_.last,
           static_cast<uint8_t>((beat_.valid ? 0 : beat_.halves) | leaving_.halves)};
  leaving_ = at_banks_;
  at_banks_ = {};
  for (Window& window : windows_) window.at_banks = {};
  if (!walking_) return;
  Window& window = windows_[drain_.window];
  const uint32_t end = window.piece_end(), word_bytes = window.shape.word_bytes;
  at_banks_ = {window.ends(window.beat_shift), window.ends(window.line_shift), 0};
  for (uint32_t word = window.index; plan_.obi && word < end; ++word) {
    if (window.flagged && !window.written.at(window.first + word)) continue;
    const uint32_t half = word * word_bytes % plan_.beat_bytes / plan_.bus_bytes;
    at_banks_.halves |= word_bytes > plan_.bus_bytes ? 3 : 1 << half;
  }
  walking_ = !at_banks_.last;
  window.at_banks = {window.index, end};
  totals_.reads[window.array] += end - window.index;
  window.index = end;
  ++pieces_;
}

// The reader, the writer and the port. Both flags are of this cycle, not the next.
void Mover::move_data(bool& read_idle, bool& write_idle) {
  Window* const asker = askers_.empty() ? nullptr : &windows_[askers_.front()];
  const bool read_room = askers_.size() < kMoverBursts, write_room = unacknowledged_ < kMoverBursts;
  const DataPort::Answer answer =
      port_.tick(now_, fetch_.burst, drain_.burst, asker != nullptr && asker->ends(asker->beat_shift), beat_);
  read_idle = asker == nullptr && !filling_;
  write_idle = unacknowledged_ == 0 && answer.idle;
  if (answer.fetch_taken) fetch_.burst = {};
  if (answer.drain_taken) drain_.burst = {};
  unacknowledged_ -= answer.acknowledged;
  for (Window& window : windows_) {
    if (std::exchange(window.filling, false)) window.at_banks = {};
  }
  // Bursts are claimed from the state before this cycle's pieces, which only an opening window notices.
  if (!beat_.valid || answer.write_ready) flow();
  filling_ = answer.read_valid && asker != nullptr;
  if (filling_) {
    if (asker->ends(asker->line_shift)) askers_.pop_front();
    asker->filling = true;
    asker->at_banks = {asker->index, asker->piece_end()};
    totals_.writes[asker->array] += asker->at_banks.end - asker->index;
    asker->index = asker->at_banks.end;
    ++pieces_;
  }
  if (read_room && fetch_.burst.beats == 0 && choose(fetch_, true) != nullptr)
    askers_.push_back(fetch_.window);
  if (write_room && !walking_ && drain_.burst.beats == 0 && choose(drain_, false) != nullptr) {
    drain_.burst.latency = plan_.timing.write;
    walking_ = true;
    ++unacknowledged_;
  }
}

// The rest of a window's registers. While the mover is quiet no fetch has moved them.
void Mover::update(Window& window, bool quiet, bool turn) const {
  const bool was_rewritten = window.rewritten;
  window.starved = !plan_.in_order && (window.above || window.below);
  window.rewritten |= window.early && window.below;
  window.unwiped -= window.unwiped > 0;
  if (!window.fetches && window.above)
    window.high = std::min(window.words, ((window.high >> window.line_shift) + 1) << window.line_shift);
  if (quiet && window.descending) {
    window.low = window.line_below();
    window.descending = false;
    window.open(window.high);
  } else if (quiet && window.descends && window.below) {
    window.descending = window.missed = true;
    window.open(window.line_below());
  } else if (quiet && window.fetches && window.above) {
    window.missed = true;
  }
  if (!turn || !window.drains) return;
  window.returning = true;
  if (!window.early || was_rewritten) window.open(window.low);
}

bool Mover::tick() {
  if (dormant_ && std::ranges::none_of(windows_, [](const Window& window) {
        return window.beyond > window.high || window.least < (window.early ? window.index : window.low);
      })) {
    ++now_;
    return true;
  }
  bool holds = false, wants_read = false, wants_write = false, rewritten = false, restless = false;
  for (Window& window : windows_) {
    holds |= look(window);
    wants_read |= window.wants_read;
    wants_write |= window.wants_write;
    rewritten |= window.rewritten;
    restless |= window.above || window.below || window.unwiped > 0 || window.descending;
  }
  for (Window& window : windows_) {
    if (window.fetches && !window.descending && !window.returning) window.high = window.index;
  }
  const bool was_walking = walking_;
  bool read_idle = false, write_idle = false;
  move_data(read_idle, write_idle);
  const bool quiet = read_idle && !wants_read, drained = write_idle && !wants_write;
  const bool turn = phase_ == Phase::Settling && quiet && !(was_walking && rewritten);
  for (Window& window : windows_) update(window, quiet, turn);
  dormant_ = phase_ == Phase::Running && quiet && drained && !restless;
  if (phase_ == Phase::Draining && drained) phase_ = Phase::Done;
  if (turn) phase_ = Phase::Draining;
  ++now_;
  return !holds;
}

Cycle Mover::finish() {
  const Cycle begin = now_;
  demand({});
  dormant_ = false;
  for (phase_ = Phase::Settling; phase_ != Phase::Done;) tick();
  return now_ - begin;
}

}  // namespace pqdse
