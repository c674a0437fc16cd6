// Runs when the program's main has ended: first main's own calls of the kernel, then random ones made from
// them. PQDSE_RANDOM_CALLS is "COUNT SEED REPORT". Each line of the report is a keyword and its value.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <sstream>

#include "compare.hpp"
#include "draw.hpp"
#include "residues.hpp"
#include "system.h"

namespace pqdse::cosim {
namespace {

constexpr size_t kMaxTracedCalls = 1000;
constexpr size_t kMaxTracedBytes = size_t{1} << 28;
constexpr int kTriesPerInput = 8;
constexpr unsigned kRoundsPerCall = 20;  // before giving up on a kernel that accepts few inputs
constexpr unsigned kIdleRounds = 10;
constexpr unsigned kCallsPerDetour = 6;   // broken assumptions are tested, but must not crowd out the rest
constexpr unsigned kSearchRounds = 1500;  // in software alone, for blocks that are still unreached
constexpr uint64_t kSearchSteps = 20'000'000;

struct Captured {
  std::mutex one_caller;
  std::vector<Call> calls;
  size_t bytes = 0;
  std::vector<uint8_t> first_state;
  std::string request;
};

Captured& captured() {
  static auto* all = new Captured;
  return *all;
}

std::ofstream report;
const Call* running;

[[noreturn]] void finish() {
  report << "finished\n" << std::flush;
  _exit(EXIT_SUCCESS);
}

[[noreturn]] void fail(const std::string& fault, uint32_t status) {
  report << "fault " << fault << "\nstatus " << status << '\n';
  std::istringstream lines(running ? running->text() : "");
  for (std::string line; std::getline(lines, line);) report << "input " << line << '\n';
  finish();
}

class Tester {
 public:
  Tester(unsigned wanted, uint64_t seed) : wanted_(wanted), draw_(seed), reached_(block_count()) {}

  void replay_traced() {
    std::vector<uint64_t> cycles;
    bool is_as_modelled = true;
    restart(0);
    for (Call& call : captured().calls) {
      const Verdict verdict = check(call, Purpose::Traced);
      if (verdict.software.ending == Ending::Undefined) fail("the C itself is undefined for this call", 0);
      if (verdict.status) fail("it ends with an error status", verdict.status);
      cycles.push_back(pqdse_cycles());
      is_as_modelled &= as_modelled(call).pointers == call.pointers;
      overreads_ |= verdict.software.outside;
      clear_unread(call, verdict.software);
    }
    if (!is_as_modelled) restart(0);
    for (size_t at = 0; at < cycles.size(); at++) {
      if (!is_as_modelled && !check(as_modelled(captured().calls[at]), Purpose::Traced).status)
        cycles[at] = pqdse_cycles();
      report << "traced " << cycles[at] << '\n';
    }
  }

  void make_calls() {
    Call call = any_of(captured().calls);
    unsigned idle = 0;
    for (unsigned round = 0; matched_ < wanted_ && round < wanted_ * kRoundsPerCall; round++) {
      // Later calls meet a memory with random delays. A restart also frees a kernel whose state admits no
      // call.
      if (round == wanted_ / 4 || ++idle % kIdleRounds == 0) restart(1 + draw_.below(INT32_MAX));
      if (draw_.chance(25)) call = any_of(draw_.chance(50) || finds_.empty() ? captured().calls : finds_);
      Call next = varied(call);
      if ((next.values == call.values && next.contents == call.contents && has_inputs()) || !count(next))
        continue;
      call = std::move(next);
      idle = 0;
    }
  }

  void search() {
    const uint64_t enough = steps_ + kSearchSteps;
    for (unsigned round = 0; round < kSearchRounds && steps_ < enough && std::ranges::count(reached_, false);
         round++) {
      varied(any_of(finds_.empty() ? captured().calls : finds_));
    }
  }

 private:
  static bool has_inputs() {
    return std::ranges::any_of(windows(), &pqdse_buffer::used) ||
           std::ranges::count(arguments(), PQDSE_SCALAR, &pqdse_argument::role);
  }

  // A row counts each array from the start of a line, even if main's lay side by side in one object.
  static Call as_modelled(const Call& call) {
    Call moved = call;
    for (size_t at = 0; at < windows().size(); at++) {
      const uintptr_t pointer = call.pointers[at];
      bool can_move = pointer && !call.is_in_global(at);
      size_t first = at;  // equal pointers stay equal
      for (size_t other = 0; other < windows().size(); other++) {
        if (call.pointers[other] != pointer) continue;
        can_move &= windows()[other].alone;
        first = std::min(first, other);
      }
      if (can_move) moved.pointers[at] = home_of(first) + windows()[first].before;
    }
    return moved;
  }

  // What main left in the rest may be addresses, which would make the calls differ from run to run.
  static void clear_unread(Call& call, const Run& software) {
    for (size_t window = 0; window < windows().size(); window++) {
      const Extent around = call.surroundings(window);
      uintptr_t address = call.extent(window).begin;
      for (uint8_t& byte : call.contents[window]) {
        if (around.holds(address) && !(software.touches[window][address - around.begin] & kReadFirst))
          byte = 0;
        address++;
      }
    }
  }

  const Call& any_of(const std::vector<Call>& calls) { return calls[draw_.below(calls.size())]; }

  void restart(uint32_t noise) {
    restore_state(captured().first_state);
    pqdse_plan.restart_driver();
    pqdse_power_on(noise_ = noise);
  }

  Verdict check(const Call& call, Purpose purpose) {
    running = &call;
    Verdict verdict = compare(call, purpose);
    if (!verdict.fault.empty()) fail(verdict.fault, verdict.status);
    if (verdict.software.ending == Ending::Undefined) return verdict;
    if (verdict.status && pqdse_plan.keeps_state) restart(noise_);  // an error leaves state half changed
    if (verdict.status && verdict.software.ending == Ending::Returned) return verdict;
    if (is_new(verdict.software) && !verdict.status && purpose != Purpose::Traced) finds_.push_back(call);
    for (const uint32_t block : verdict.software.blocks) {
      if (!reached_[block]) report << "reached " << block << '\n';
      reached_[block] = true;
    }
    return verdict;
  }

  // Whether it ran to its end in both, with the same outputs.
  bool count(const Call& call) {
    const Verdict verdict = check(call, Purpose::Compare);
    if (verdict.software.ending == Ending::Undefined) return false;
    cautious_ = verdict.status;
    matched_ += !verdict.status;
    report << (verdict.status ? "refused " : "matched ") << verdict.status << '\n';
    return !verdict.status;
  }

  // An error status loses the kernel's state, so most calls risk none and let it build up.
  [[nodiscard]] bool is_gentle() const { return pqdse_plan.keeps_state && matched_ >= wanted_ / 4; }

  [[nodiscard]] bool is_new(const Run& run) const {
    return std::ranges::any_of(run.blocks, [&](uint32_t block) { return !reached_[block]; });
  }

  // Whether the C accepts it. A call that reaches new code, or should give an error, may be made at once.
  bool probe(const Call& call) {
    call.lay_out();
    const std::vector<uint8_t> state = saved_state();
    const Run run = run_software(call, Purpose::Probe);
    restore_state(state);
    steps_ += run.steps;
    if (run.ending == Ending::Undefined) return false;
    const bool accepted = run.ending == Ending::Returned && (!run.outside || overreads_);
    const bool has_turn = detours_ * kCallsPerDetour <= std::min(matched_, wanted_) && !is_gentle();
    if ((!accepted && has_turn) || (is_new(run) && (accepted || !run.outside) && detours_ < wanted_)) {
      detours_++;
      count(call);
    }
    return accepted;
  }

  void try_to(Call& call, const auto& change) {
    for (int attempt = 0; attempt < kTriesPerInput; attempt++) {
      Call changed = call;
      change(changed);
      keep_below_modulus(changed);
      if (probe(changed)) return void(call = std::move(changed));
    }
  }

  // One input at a time, so that a narrow range for one does not hold back the others. After an error status
  // some are left alone, since the C does not say which one broke the assumption.
  Call varied(Call call) {
    const Call& traced = any_of(captured().calls);
    const unsigned share = cautious_ ? 50 : 100;
    try_to(call, [&](Call& each) { draw_.place_apart(each); });
    for (size_t at = 0; at < windows().size(); at++) {
      if (!call.pointers[at] && !windows()[at].global && draw_.chance(50)) {
        try_to(call, [&](Call& each) { each.pointers[at] = home_of(at) + windows()[at].before; });
      }
      if (!windows()[at].used || !draw_.chance(share)) continue;
      try_to(call, [&](Call& each) { draw_.change_contents(each, at, traced); });
    }
    for (size_t at = 0; at < arguments().size(); at++) {
      const pqdse_role role = arguments()[at].role;
      if ((role != PQDSE_SCALAR && role != PQDSE_POSITION) || !draw_.chance(share)) continue;
      try_to(call, [&](Call& each) { draw_.change_argument(each, at, traced); });
    }
    if (is_gentle()) return call;
    for (unsigned odds = 25; draw_.chance(odds); odds /= 2) {
      try_to(call, [&](Call& each) { draw_.place_together(each); });
    }
    if (draw_.chance(5)) try_to(call, [&](Call& each) { draw_.misplace(each); });
    return call;
  }

  unsigned wanted_;
  Draw draw_;
  std::vector<bool> reached_;
  std::vector<Call> finds_;  // calls that first reached some block
  unsigned matched_ = 0;
  unsigned detours_ = 0;
  uint64_t steps_ = 0;
  uint32_t noise_ = 0;
  bool cautious_ = false;
  bool overreads_ = false;  // main's own calls load words that they never use, past a window
};

void after_main() {
  std::istringstream request(captured().request);
  unsigned wanted = 0;
  uint64_t seed = 0;
  std::string path;
  std::getline(request >> wanted >> seed >> std::ws, path);
  report.open(path);
  if (captured().calls.empty()) fail("main makes no call", 0);
  Tester tester(wanted, seed);
  tester.replay_traced();
  tester.make_calls();
  tester.search();
  finish();
}

// The last in this file, so that after_main runs before anything here is destroyed.
const bool armed = [] {
  const char* request = std::getenv("PQDSE_RANDOM_CALLS");
  captured().request = request ? request : "";
  return std::atexit(after_main) == 0;
}();

}  // namespace
}  // namespace pqdse::cosim

void pqdse_capture(const uint64_t* arguments) {
  using namespace pqdse::cosim;
  Captured& all = captured();
  const std::scoped_lock lock(all.one_caller);
  if (all.calls.empty()) all.first_state = saved_state();
  if (all.calls.size() == kMaxTracedCalls || all.bytes > kMaxTracedBytes) return;
  all.calls.push_back(copy_of(arguments));
  for (const pqdse_buffer& window : windows()) all.bytes += window.bytes;
}

void pqdse_break_off(const char* reason) { pqdse::cosim::fail(reason, 0); }
