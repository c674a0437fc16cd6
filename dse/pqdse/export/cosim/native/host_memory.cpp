#include "host_memory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "system.h"

namespace pqdse::cosim {
namespace {

// A 32-bit bus sees the process through segments, each centred on a pointer of this call. Segment 0 is empty.
constexpr unsigned kSegmentBits = 26;
constexpr uintptr_t kSegmentBytes = uintptr_t{1} << kSegmentBits;
constexpr size_t kSegments = (size_t{1} << (32 - kSegmentBits)) - 1;

struct Known {
  std::vector<uintptr_t> segments;                    // where each starts in the process
  std::unordered_map<uintptr_t, bool> pages[2];       // for reading, and for writing
  std::vector<std::pair<uintptr_t, uintptr_t>> lent;  // an address and its bytes
};

// Made at first use and never destroyed, since a program's constructors and exit handlers may make calls.
Known& known() {
  static auto* all = new Known;
  return *all;
}

// The system copies a byte through a pipe, and reports a bad address instead of raising a signal.
bool try_byte(uintptr_t address, bool write) {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> pair{};
    if (pipe2(pair.data(), O_CLOEXEC) != 0) pqdse_break_off("cannot open a pipe");
    return pair;
  }();
  if (::write(ends[1], bytes_at(address), 1) != 1) return false;
  if (write && ::read(ends[0], bytes_at(address), 1) == 1) return true;
  uint8_t unwanted = 0;
  return ::read(ends[0], &unwanted, 1) == 1 && !write;
}

bool is_allowed(uintptr_t address, bool write) {
  const auto holds_it = [&](const auto& area) { return address - area.first < area.second; };
  return std::ranges::any_of(known().lent, holds_it) ? is_mapped(address, write) : may_access(address, write);
}

uintptr_t host_address(uint64_t on_bus) {
  if (pqdse_address_bits > 32) return on_bus;
  const size_t segment = (on_bus >> kSegmentBits) - 1;
  return segment < known().segments.size() ? known().segments[segment] + on_bus % kSegmentBytes : 0;
}

}  // namespace

bool is_mapped(uintptr_t address, bool write) {
  const auto [page, fresh] = known().pages[write].try_emplace(address / kPageBytes);
  if (fresh) page->second = try_byte(address, write);
  return page->second;
}

void forget_addresses() { known() = {}; }

}  // namespace pqdse::cosim

uint64_t pqdse_bus_address(uintptr_t address) {
  using namespace pqdse::cosim;
  if (pqdse_address_bits > 32 || address < kPageBytes) return address;
  std::vector<uintptr_t>& segments = known().segments;
  const auto is_central = [&](uintptr_t start) {
    return address - start - kSegmentBytes / 4 < kSegmentBytes / 2;
  };
  size_t segment = 0;
  while (segment < segments.size() && !is_central(segments[segment])) segment++;
  if (segment == kSegments) pqdse_break_off("the call's arrays do not fit a 32-bit bus");
  if (segment == segments.size()) segments.push_back((address & -kPageBytes) - kSegmentBytes / 2);
  return ((segment + 1) << kSegmentBits) + (address - segments[segment]);
}

uint64_t pqdse_lend(uintptr_t address, uintptr_t bytes) {
  pqdse::cosim::known().lent.emplace_back(address, bytes);
  return pqdse_bus_address(address);
}

// The two functions that TOP_memory imports through DPI-C.
extern "C" uint8_t pqdse_memory_read(unsigned long long on_bus, int bytes, unsigned long long* data) {
  using namespace pqdse::cosim;
  const uintptr_t address = host_address(on_bus);
  *data = 0;
  if (!is_allowed(address, false) || !is_allowed(address + bytes - 1, false)) return 0;
  if (is_mapped(address, false)) std::memcpy(data, bytes_at(address), bytes);
  return 1;
}

extern "C" uint8_t pqdse_memory_write(unsigned long long on_bus, unsigned long long data, uint8_t strobes) {
  using namespace pqdse::cosim;
  for (uintptr_t address = host_address(on_bus); strobes; address++, data >>= 8, strobes >>= 1) {
    if (!(strobes & 1)) continue;
    if (!is_allowed(address, true)) return 0;
    *bytes_at(address) = data;
  }
  return 1;
}
