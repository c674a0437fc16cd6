#include "host/mcu/microcontroller.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

namespace pqdse::host {
namespace {

constexpr size_t kWatchedCalls = 512;
constexpr uint64_t kPausesBetweenChecks = 8;  // a check may walk all the code
constexpr int kBranchesWatched = 20'000;

}  // namespace

Stop Microcontroller::run(uint64_t instructions) {
  const Stop stop = execute(clock.instructions + instructions);
  if (stop != Stop::Paused || pauses_++ % kPausesBetweenChecks != 0) return stop;
  if (has_no_way_out()) throw Fault("never ends: it is in a loop that has no way out");
  return look_for_repetition();
}

void Microcontroller::follow(Link link, const Decoded& destination, uint32_t address, uint32_t return_address,
                             uint32_t stack) {
  if (link == Link::Call) {
    calls.call(address, return_address, stack, clock);
  } else {
    const size_t depth = calls.frames().size();
    if (link == Link::Computed) calls.jump(address, stack, clock);
    if (destination.starts_function && calls.frames().size() == depth) calls.jump_into(address, stack, clock);
  }
  if (!destination.starts_function || !calls.is_timing()) return;
  if (const auto found = watched.find(address);
      found != watched.end() && found->second.size() < kWatchedCalls)
    found->second.emplace_back(registers().begin(), registers().end());
}

// Every branch is taken to go both ways, and every callee to return.
Microcontroller::Exits Microcontroller::exits_from(uint32_t start) {
  Exits exits;
  std::set<std::pair<uint32_t, bool>> seen;
  std::vector<std::pair<uint32_t, bool>> waiting{{start, false}};
  while (!waiting.empty()) {
    const auto [address, in_callee] = waiting.back();
    waiting.pop_back();
    if (!seen.emplace(address, in_callee).second) continue;
    const Decoded* op = decoded(address);
    if (op == nullptr || op->control == Control::Anywhere) return {.may_end = true};
    if (op->control == Control::Return) {
      exits.returns |= !in_callee;
      continue;
    }
    if (op->control != Control::Jump) waiting.emplace_back(address + op->length, in_callee);
    if (op->control != Control::Next)
      waiting.emplace_back(op->target, in_callee || op->control == Control::Call);
  }
  return exits;
}

bool Microcontroller::has_no_way_out() {
  std::vector<uint32_t> places{pc};
  for (const auto& frame : calls.frames() | std::views::reverse) places.push_back(frame.return_address);
  std::unordered_set<uint32_t> tried;
  for (const uint32_t place : places) {
    if (!tried.insert(place).second) continue;
    const Exits exits = exits_from(place);
    if (exits.may_end || !exits.returns) return !exits.may_end;
  }
  return false;
}

// A program that comes back to the same registers and memory waits for something that nothing will change.
Stop Microcontroller::look_for_repetition() {
  const uint32_t start = pc;
  const std::vector<uint32_t> before(registers().begin(), registers().end());
  std::vector<uint8_t> memory;
  for (int branch = 0; branch < kBranchesWatched; ++branch) {
    if (const Stop stop = execute(0); stop != Stop::Paused) return stop;
    if (pc != start || !std::ranges::equal(before, registers())) continue;
    if (memory.empty()) {
      memory = ram.contents();
    } else if (memory == ram.contents()) {
      throw Fault("never ends: it waits for a change that nothing will make, as there are no devices");
    } else {
      break;
    }
  }
  return Stop::Paused;
}

}  // namespace pqdse::host
