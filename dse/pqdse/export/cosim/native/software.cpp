#include "software.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "host_memory.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker and LLVM's instrumentation choose these names
extern "C" {
[[gnu::weak]] extern uint8_t __start_pqdse_state[], __stop_pqdse_state[];
extern const uint8_t __executable_start[], _end[];
extern const uint32_t pqdse_block_count;
extern const uint8_t pqdse_may_fault[];
}

namespace pqdse::cosim {
namespace {

constexpr uint64_t kSpareSteps = 4000;
constexpr size_t kStackBytes = size_t{8} << 20;
constexpr size_t kMaxAllocation = size_t{1} << 26;
constexpr size_t kMaxConstants = 256;

enum Lapse : uint8_t { kOverflow = 1, kWideShift = 2, kMisaligned = 4, kUnset = 8, kFarRead = 16 };

struct Watch {
  Purpose purpose = Purpose::Probe;
  Run run;
  std::vector<Extent> extents, surroundings, allocations;
  Extent stack;
  std::vector<bool> seen;
  sigjmp_buf way_out = {};
};

thread_local Watch* watch;  // null while main runs
unsigned tolerated;
uint64_t longest_traced;
std::vector<uint64_t> compared;

Extent between(const uint8_t* begin, const uint8_t* end) {
  return {reinterpret_cast<uintptr_t>(begin), reinterpret_cast<uintptr_t>(end)};
}

void end_run(Ending ending) {
  if (!watch) return;
  watch->run.ending = ending;
  siglongjmp(watch->way_out, 1);
}

void on_signal(int /*number*/) {
  end_run(Ending::Undefined);
  std::abort();
}

void on_lapse(Lapse lapse) {
  if (watch && watch->purpose == Purpose::Traced) tolerated |= lapse;
  if (!(tolerated & lapse)) end_run(Ending::Undefined);
}

bool is_own(uintptr_t address, size_t bytes, bool write) {
  const auto holds = [&](const Extent& extent) { return extent.holds(address, bytes); };
  if (holds(between(__start_pqdse_state, __stop_pqdse_state)) ||
      std::ranges::any_of(watch->allocations, holds)) {
    return true;
  }
  Dl_info library;
  if (write || holds(between(__executable_start, _end))) return !write;
  return watch->run.read_library = dladdr(bytes_at(address), &library);
}

void on_access(uintptr_t address, size_t bytes, bool write) {
  if (!watch || watch->stack.holds(address) || (!write && holds_pointer(address))) return;
  bool near = false;
  bool inside = false;
  for (size_t window = 0; window < watch->extents.size(); window++) {
    const Extent& around = watch->surroundings[window];
    if (!around.holds(address, bytes)) continue;
    near = true;
    inside |= watch->extents[window].holds(address, bytes);
    if (watch->purpose == Purpose::Probe) continue;
    for (uint8_t& touch : std::span(&watch->run.touches[window][address - around.begin], bytes)) {
      touch |= write ? kWritten : touch ? 0 : kReadFirst;
    }
  }
  const bool far = !near && !is_own(address, bytes, write);
  if (far && write) end_run(Ending::Undefined);
  if (far) on_lapse(kFarRead);  // the optimiser removes a load that is never used, however far it reaches
  watch->run.outside |= far || (near && !inside);
}

void on_constant(uint64_t value) {
  if (!watch || compared.size() == kMaxConstants) return;
  if (std::ranges::find(compared, value) == compared.end()) compared.push_back(value);
}

}  // namespace

Run run_software(const Call& call, Purpose purpose) {
  [[maybe_unused]] static const bool catching = [] {
    struct sigaction action = {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_NODEFER | SA_ONSTACK;  // a random length may overflow the stack
    static uint8_t spare[1 << 16];
    const stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, nullptr);
    for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP}) sigaction(number, &action, nullptr);
    return true;
  }();
  static Watch now;  // not on the stack, where a jump out of the kernel would leave it indeterminate
  now = {};
  now.purpose = purpose;
  now.seen.resize(pqdse_block_count);
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  now.stack = {frame - kStackBytes, frame};
  for (size_t window = 0; window < windows().size(); window++) {
    now.extents.push_back(call.extent(window));
    const Extent& around = now.surroundings.emplace_back(call.surroundings(window));
    if (purpose != Purpose::Probe) now.run.touches.emplace_back(around.end - around.begin);
  }
  const std::vector<uint64_t> passed = call.passed();
  watch = &now;
  if (!sigsetjmp(now.way_out, 0)) now.run.result = pqdse_plan.software(passed.data());
  watch = nullptr;
  for (const Extent& block : now.allocations) std::free(bytes_at(block.begin));
  if (purpose == Purpose::Traced) longest_traced = std::max(longest_traced, now.run.steps);
  return std::move(now.run);
}

std::vector<uint8_t> saved_state() { return {__start_pqdse_state, __stop_pqdse_state}; }
void restore_state(const std::vector<uint8_t>& state) { std::ranges::copy(state, __start_pqdse_state); }
const std::vector<uint64_t>& constants() { return compared; }
size_t block_count() { return pqdse_block_count; }

extern "C" {

void pqdse_block(uint32_t block) {
  if (!watch) return;
  const bool is_long = ++watch->run.steps > 2 * longest_traced + kSpareSteps;
  if (is_long && watch->purpose != Purpose::Traced) end_run(Ending::Undefined);
  if (watch->seen[block]) return;
  watch->seen[block] = true;
  watch->run.blocks.push_back(block);
  watch->run.may_fault |= pqdse_may_fault[block];
}

void pqdse_reads_variable(bool is_set) {
  if (!is_set) on_lapse(kUnset);
}

void pqdse_calls_out() { end_run(Ending::LeftOut); }

// A call that is broken off must not leak, so its blocks are freed when it ends.
void* pqdse_library_aligned_alloc(size_t alignment, size_t bytes) {
  if (bytes > kMaxAllocation) end_run(Ending::Undefined);
  void* block = std::aligned_alloc(alignment, bytes);
  const auto begin = reinterpret_cast<uintptr_t>(block);
  if (watch) watch->allocations.push_back({begin, begin + bytes});
  return block ? std::memset(block, 0, bytes) : nullptr;
}
void* pqdse_library_malloc(size_t bytes) { return pqdse_library_aligned_alloc(alignof(max_align_t), bytes); }
void* pqdse_library_calloc(size_t count, size_t bytes) { return pqdse_library_malloc(count * bytes); }
void pqdse_library_free(void* block) {
  if (!watch) std::free(block);
}

// clang-format off
#define PQDSE_ACCESS(bytes)                                                                  \
  void __sanitizer_cov_load##bytes(uintptr_t address) { on_access(address, bytes, false); } \
  void __sanitizer_cov_store##bytes(uintptr_t address) { on_access(address, bytes, true); }
#define PQDSE_COMPARISON(bytes, type)                                                 \
  void __sanitizer_cov_trace_const_cmp##bytes(type value, type) { on_constant(value); } \
  void __sanitizer_cov_trace_cmp##bytes(type, type) {}
PQDSE_ACCESS(1) PQDSE_ACCESS(2) PQDSE_ACCESS(4) PQDSE_ACCESS(8) PQDSE_ACCESS(16)
PQDSE_COMPARISON(1, uint8_t) PQDSE_COMPARISON(2, uint16_t) PQDSE_COMPARISON(4, uint32_t) PQDSE_COMPARISON(8, uint64_t)

void __ubsan_handle_add_overflow_minimal() { on_lapse(kOverflow); }
// clang-format on
void __ubsan_handle_sub_overflow_minimal() { on_lapse(kOverflow); }
void __ubsan_handle_mul_overflow_minimal() { on_lapse(kOverflow); }
void __ubsan_handle_negate_overflow_minimal() { on_lapse(kOverflow); }
void __ubsan_handle_shift_out_of_bounds_minimal() { on_lapse(kWideShift); }
void __ubsan_handle_type_mismatch_minimal() { on_lapse(kMisaligned); }
void __ubsan_handle_divrem_overflow_minimal() { end_run(Ending::Undefined); }
void __ubsan_handle_invalid_builtin_minimal() { end_run(Ending::Undefined); }
void __ubsan_handle_load_invalid_value_minimal() { end_run(Ending::Undefined); }
void __ubsan_handle_local_out_of_bounds_minimal() { end_run(Ending::Undefined); }
void __ubsan_handle_builtin_unreachable_minimal() { on_signal(0); }

// The number of cases and their width come first.
void __sanitizer_cov_trace_switch(uint64_t /*value*/, const uint64_t* cases) {
  for (const uint64_t value : std::span(cases + 2, cases[0])) on_constant(value);
}

}  // extern "C"

}  // namespace pqdse::cosim
// NOLINTEND(bugprone-reserved-identifier)
