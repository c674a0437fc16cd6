// What a user's program links for `pqdse cosim`. Each call adds its cycles, and any error, to
// PQDSE_CALLS.
#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "host_memory.hpp"
#include "system.h"

namespace {

constexpr uint32_t kStatus = 4, kZeroised = 64;

std::mutex one_caller;
int call_log = -1;

[[noreturn]] void stop_program() {
  std::fflush(nullptr);
  _exit(EXIT_FAILURE);
}

}  // namespace

bool pqdse::cosim::may_access(uintptr_t address, bool write) { return is_mapped(address, write); }

void pqdse_acquire() {
  one_caller.lock();
  if (call_log < 0) {
    const char* path = std::getenv("PQDSE_CALLS");
    call_log = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (call_log < 0) pqdse_break_off("the program has lost PQDSE_CALLS from its environment");
    pqdse_power_on(0);
  }
  pqdse::cosim::forget_addresses();
}

void pqdse_release() {
  const bool was_call = !(pqdse_read(kStatus) & kZeroised);  // TOP_zeroise takes the lock too
  if (was_call) dprintf(call_log, "%" PRIu64 "\n", pqdse_cycles());
  one_caller.unlock();
}

void pqdse_fail(uint32_t status) {
  dprintf(call_log, "status %" PRIu32 "\n", status);
  stop_program();
}

void pqdse_break_off(const char* reason) {
  std::fprintf(stderr, "pqdse: error: %s.\n", reason);
  stop_program();
}
