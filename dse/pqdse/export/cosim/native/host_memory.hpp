// The process's own memory, as the memory on the block's data bus.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pqdse::cosim {

inline constexpr uintptr_t kPageBytes = 4096;

// Whether the process itself could read, or write, there. Any address may be asked about.
bool is_mapped(uintptr_t address, bool write);

// Before each call, since the program may have mapped or protected memory meanwhile.
void forget_addresses();

// Defined beside pqdse_acquire. False gives a bus error. An allowed read where nothing is mapped gives zeros.
bool may_access(uintptr_t address, bool write);

inline uint8_t* bytes_at(uintptr_t address) {
  return reinterpret_cast<uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr): addresses come from a bus
}

}  // namespace pqdse::cosim
