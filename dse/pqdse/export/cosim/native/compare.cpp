#include "compare.hpp"

#include <algorithm>
#include <sstream>
#include <unordered_set>

#include "host_memory.hpp"
#include "residues.hpp"
#include "system.h"

namespace pqdse::cosim {
namespace {

// Far more than any design takes, so that only a call that hangs is broken off.
constexpr uint64_t kCyclesPerStep = 5000;
constexpr uint64_t kCyclesPerByte = 200;
constexpr uint64_t kSpareCycles = 100'000;

// What the hardware may do in the call that is running.
struct Permit {
  const Call* call = nullptr;
  const Run* software = nullptr;
  std::unordered_set<uintptr_t> pages;
  uint32_t status = 0;
  std::string stray;  // an access that the C did not make, which only an error status excuses
  std::string wild;   // one that nothing excuses
};
Permit permit;

std::string place_of(uintptr_t address, const Call& call) {
  if (call.pointers.empty()) return "memory";
  const auto distance = [&](size_t window) {
    return call.extent(window).holds(address)
               ? 0
               : std::abs(static_cast<int64_t>(address - call.pointers[window]));
  };
  size_t nearest = 0;
  for (size_t window = 1; window < call.pointers.size(); window++) {
    if (distance(window) < distance(nearest)) nearest = window;
  }
  const auto offset = static_cast<int64_t>(address - call.pointers[nearest]);
  return "byte " + std::to_string(offset) + " of " + windows()[nearest].name;
}

// What lies between a pointer and a byte that the C reaches through it is part of one object.
std::unordered_set<uintptr_t> readable_pages(const Call& call, const Run& software) {
  std::unordered_set<uintptr_t> pages;
  for (size_t window = 0; window < windows().size(); window++) {
    const Extent around = call.surroundings(window);
    const uintptr_t pointer = call.pointers[window];
    Extent valid = windows()[window].declared ? call.extent(window) : Extent{pointer, pointer};
    for (uintptr_t address = around.begin; address < around.end; address++) {
      if (!software.touches[window][address - around.begin]) continue;
      valid = {std::min(valid.begin, address), std::max(valid.end, address + 1)};
    }
    for (uintptr_t at = valid.begin; at < valid.end; at = (at | (kPageBytes - 1)) + 1)
      pages.insert(at / kPageBytes);
  }
  return pages;
}

// The causes that an error status may rightly name. Whether iterations were independent is not known here.
unsigned excuses(const Call& call, const Run& software) {
  unsigned causes = PQDSE_INDEPENDENCE;
  if (software.outside || software.read_library) causes |= PQDSE_SIZE | PQDSE_OVERLAP;
  if (software.may_fault || software.ending == Ending::LeftOut) causes |= PQDSE_UNREACHED;
  for (size_t one = 0; one < windows().size(); one++) {
    if (call.pointers[one] % windows()[one].word) causes |= PQDSE_ALIGNMENT;
    for (size_t other = 0; other < one; other++) {
      if (!call.extent(one).meets(call.extent(other))) continue;
      const pqdse_overlap allowed = windows()[one].overlaps[other];
      const bool in_place = allowed == PQDSE_IN_PLACE && call.pointers[one] == call.pointers[other];
      if (allowed != PQDSE_ANY && !in_place) causes |= PQDSE_OVERLAP;
      causes |= PQDSE_SIZE;  // the C may have run out of one window into the other
    }
  }
  return causes;
}

// A wild index may land in another window, and so seem to be inside one. It cannot once they have moved.
bool strays_when_moved(Call call, const std::vector<uint8_t>& state) {
  for (size_t window = 0; window < windows().size(); window++) {
    if (windows()[window].global || windows()[window].stays || !call.pointers[window]) continue;
    call.pointers[window] = home_of(window) + windows()[window].before + (window + 1) * 89 % 240 * kPageBytes;
  }
  restore_state(state);
  call.lay_out();
  const Run run = run_software(call, Purpose::Probe);
  return run.ending == Ending::Undefined || run.outside || run.read_library;
}

// Where only the words' residues count.
void reduce_outputs(const Call& call) {
  for (size_t window = 0; window < windows().size(); window++) {
    const unsigned size = windows()[window].word;
    const Extent extent = call.extent(window), around = call.surroundings(window);
    for (uintptr_t at = extent.begin; windows()[window].unreduced && at + size <= extent.end; at += size) {
      if (around.holds(at, size)) reduce_words({bytes_at(at), size}, size, true);
    }
  }
}

std::vector<std::vector<uint8_t>> memory_around(const Call& call) {
  std::vector<std::vector<uint8_t>> all;
  for (size_t window = 0; window < windows().size(); window++) {
    all.emplace_back(bytes_at(call.surroundings(window).begin), bytes_at(call.surroundings(window).end));
  }
  return all;
}

std::string difference(const std::string& what, uint64_t hardware, uint64_t software) {
  std::ostringstream out;
  out << what << " is 0x" << std::hex << hardware << ", but the C gives 0x" << software;
  return out.str();
}

std::string judge(const Call& call, const Run& software, uint64_t result,
                  const std::vector<std::vector<uint8_t>>& expected) {
  if (!permit.wild.empty()) return permit.wild;
  if (permit.status) {
    const bool excused = pqdse_plan.cause(permit.status) & excuses(call, software);
    return excused ? "" : "it ends with an error status, although the C breaks no such assumption";
  }
  if (software.ending == Ending::LeftOut)
    return "the C reaches a call that was left out, and there is no error";
  if (result != software.result) return difference("the result", result, software.result);
  for (size_t window = 0; window < expected.size(); window++) {
    const uintptr_t begin = call.surroundings(window).begin;
    const auto [wanted, found] =
        std::mismatch(expected[window].begin(), expected[window].end(), bytes_at(begin));
    if (wanted == expected[window].end()) continue;
    return difference(place_of(reinterpret_cast<uintptr_t>(found), call), *found, *wanted);
  }
  return permit.stray;
}

}  // namespace

bool may_access(uintptr_t address, bool write) {
  const Call& call = *permit.call;
  if (!write && permit.pages.contains(address / kPageBytes)) return true;
  bool near = false;
  for (size_t window = 0; window < windows().size(); window++) {
    const Extent around = call.surroundings(window);
    if (!write && !call.pointers[window] && address < windows()[window].bytes + kPageBytes) {
      // The mover fetches what every valid call reads. A bus error would stop the core before it could say
      // which assumption this call breaks.
      permit.stray = "it reads " + std::string(windows()[window].name) + ", which is null";
      return true;
    }
    if (!around.holds(address)) continue;
    if (write && permit.software->touches[window][address - around.begin] & kWritten) return true;
    near |= !write || call.extent(window).holds(address);
  }
  std::string& complaint = near ? permit.stray : permit.wild;
  if (complaint.empty()) {
    complaint = write ? "it writes " + place_of(address, call) + ", and the C does not"
                      : "it reads " + place_of(address, call) + ", in a page that the C does not touch";
  }
  return near;
}

Verdict compare(const Call& call, Purpose purpose) {
  call.lay_out();
  const std::vector<uint8_t> before = saved_state();
  Verdict verdict;
  const Run& software = verdict.software = run_software(call, purpose);
  if (software.ending == Ending::Undefined) {
    restore_state(before);
    return verdict;
  }
  reduce_outputs(call);
  const std::vector<std::vector<uint8_t>> expected = memory_around(call);
  call.lay_out();
  permit = {&call, &software, readable_pages(call, software), 0, "", ""};
  uint64_t limit = kSpareCycles + kCyclesPerStep * software.steps;
  for (const pqdse_buffer& window : windows()) limit += kCyclesPerByte * window.bytes;
  pqdse_limit_cycles(limit);
  const uint64_t result = pqdse_plan.hardware(call.passed().data());
  reduce_outputs(call);
  verdict.status = permit.status;
  verdict.fault = judge(call, software, result, expected);
  const bool blames_size =
      verdict.status && pqdse_plan.cause(verdict.status) == PQDSE_SIZE && permit.wild.empty();
  if (!verdict.fault.empty() && blames_size && strays_when_moved(call, before)) verdict.fault.clear();
  return verdict;
}

}  // namespace pqdse::cosim

void pqdse_acquire() { pqdse::cosim::forget_addresses(); }
void pqdse_release() {}
void pqdse_fail(uint32_t status) { pqdse::cosim::permit.status = status; }
