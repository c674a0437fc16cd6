// The simulator of stored_bits.py. `bits SEED COUNT` flips one stored bit in each of COUNT copies of the
// process, and prints what came of it. `ENDING SEED SECRET` makes a call, ends it so, and prints every bit.
// `variables` is like `bits`, but draws each variable as often, whatever its size.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csetjmp>
#include <functional>
#include <random>

#include "Vsystem.h"
#include "stored_bits.hpp"

// cosim's own bus master, with a hook after each rising edge.
std::function<void()> after_edge;
struct Watched : Vsystem {
  using Vsystem::Vsystem;
  void eval() {
    Vsystem::eval();
    if (clk && after_edge) after_edge();
  }
};
#define Vsystem Watched
#include "host_memory.cpp"
#include "system.cpp"

extern "C" {
struct Buffer {
  size_t bytes;
  int secret;
  const uint8_t* contents;
};
extern const Buffer buffers[];
uint64_t call(uint8_t** pointers, uint64_t secret);
void zeroise();
}

namespace {

constexpr uint32_t kAlarm = 32;
constexpr size_t kGap = 72;  // so that a store just beside a buffer is seen
using Bytes = std::vector<uint8_t>;

alignas(64) uint8_t memory[1 << 20];
size_t used = 0;
uint32_t failure = 0;
bool strayed = false;
const uint8_t* alarm_pin = nullptr;
std::string place;

// The memory as the call finds it, and as it leaves it with the result after it.
std::pair<Bytes, Bytes> make_call(uint64_t secret) {
  std::mt19937_64 random(secret);
  std::vector<uint8_t*> pointers;
  used = 0;
  for (const Buffer* each = buffers; each->bytes; ++each) {
    pointers.push_back(memory + (used += kGap));
    for (size_t at = 0; at < each->bytes; ++at) memory[used++] = each->secret ? random() : each->contents[at];
    used += -used % 8;
  }
  used += kGap;
  const Bytes before(memory, memory + used);
  const uint64_t result = call(pointers.data(), random());
  Bytes after(memory, memory + used);
  for (int at = 0; at < 64; at += 8) after.push_back(result >> at);
  return {before, after};
}

[[noreturn]] void report(const char* outcome) {
  dprintf(STDOUT_FILENO, "%s %s\n", outcome, place.c_str());
  _exit(0);
}

void judge(const std::pair<Bytes, Bytes>& made, const Bytes& right) {
  const auto& [before, after] = made;
  bool spoilt = strayed;
  for (size_t at = 0; at < before.size(); ++at) spoilt |= after[at] != before[at] && after[at] != right[at];
  if (alarm_pin && failure & kAlarm)
    report(!*alarm_pin ? "driver_only" : spoilt ? "alarm_after_wrong_store" : "alarm");
  if (failure) report("error_status");
  if (after != right || strayed) report("wrong");
}

// From seed 2 on, the memory has random delays.
void power_on(uint64_t seed) { pqdse_power_on(seed / 2); }

// A fault strikes in the first of two calls, and may lie dormant until the second.
void inject_faults(uint64_t seed, size_t count, bool by_variable) {
  uint64_t cycles = 0, now = 0;
  after_edge = [&] { ++cycles; };
  const Bytes first = make_call(seed).second;
  after_edge = nullptr;
  const Bytes second = make_call(seed + 1).second;
  if (failure) pqdse_break_off("a call fails without any fault");

  power_on(seed);
  const std::vector<Variable> variables = public_variables(*context);
  for (const Variable& watched : public_variables(*context, false)) alarm_pin = watched.data;
  std::vector<double> bits;
  for (const Variable& each : variables) bits.push_back(each.words * each.word_bits);
  dprintf(STDOUT_FILENO, "%.0f\n", std::accumulate(bits.begin(), bits.end(), 0.0));
  std::mt19937_64 random(seed);
  std::vector<size_t> strikes(cycles);
  while (count--) ++strikes[random() % cycles];
  if (by_variable) bits.assign(bits.size(), 1);
  std::discrete_distribution<size_t> by_bits(bits.begin(), bits.end());
  after_edge = [&] {
    for (; place.empty() && now < cycles && strikes[now] > 0; --strikes[now]) {
      const Variable& target = variables[by_bits(random)];
      const size_t word = random() % target.words, bit = random() % target.word_bits;
      if (int status = 0; fork() != 0) {
        if (wait(&status) < 0 || status != 0) pqdse_break_off("a simulation crashed");
        continue;
      }
      target.data[word * target.word_bytes + bit / 8] ^= 1 << bit % 8;
      place = target.name + "[" + std::to_string(word) + "][" + std::to_string(bit) + "] in cycle " +
              std::to_string(now);
      pqdse_limit_cycles(6 * cycles);
    }
    ++now;
  };
  judge(make_call(seed), first);
  judge(make_call(seed + 1), second);
  if (!place.empty()) report(alarm_pin && *alarm_pin ? "port_only" : "harmless");
}

void reset() {
  model->host_valid = model->rst_n = 0;
  tick();
  tick();
  model->rst_n = 1;
}

// Endings that begin with "early_" come `cut` cycles into the second call.
void end_calls(std::string_view ending, uint64_t cut, uint64_t secret) {
  static std::jmp_buf interrupted;
  for (uint64_t drawn = 0; drawn < secret; ++drawn) pqdse_random();  // masks and seeds must go too
  make_call(secret);
  if (ending.starts_with("early_")) {
    after_edge = [&] {
      if (model->cycles == cut && !model->host_valid) std::longjmp(interrupted, 1);
      cut += model->cycles == cut;
    };
    if (!setjmp(interrupted)) {
      make_call(secret + 2);
      pqdse_break_off("the call ended too soon");
    }
    after_edge = nullptr;
  }
  if (ending.ends_with("command")) zeroise();
  if (ending.ends_with("reset")) reset();
  while (pqdse_read(kStatus) & kBusy) continue;
  if (failure) pqdse_break_off("the driver reports an error");
  std::vector<Variable> stored = public_variables(*context);
  if (!ending.starts_with("early_")) {  // or the driver had no time to clear what it lends
    for (const auto& [address, bytes] : pqdse::cosim::known().lent)
      stored.push_back({"lent" + std::to_string(address), reinterpret_cast<uint8_t*>(address), bytes, 8, 1});
  }
  print(stored);
}

}  // namespace

bool pqdse::cosim::may_access(uintptr_t address, bool write) {
  const bool inside = address - reinterpret_cast<uintptr_t>(memory) < used;
  strayed |= write && !inside;
  return inside;
}

void pqdse_acquire() {}
void pqdse_release() {}
void pqdse_fail(uint32_t status) { failure = status; }

void pqdse_break_off(const char* reason) {
  if (place.empty()) {
    fprintf(stderr, "%s\n", reason);
    _exit(1);
  }
  const bool hangs = std::string_view(reason).ends_with("does not end");
  report(alarm_pin && *alarm_pin ? "port_only" : hangs ? "hang" : "refused_access");
}

int main(int, char** arguments) {
  const uint64_t seed = std::stoull(arguments[2]), number = std::stoull(arguments[3]);
  power_on(seed);
  if (const std::string_view mode = arguments[1]; mode == "bits" || mode == "variables")
    inject_faults(seed, number, mode == "variables");
  else
    end_calls(arguments[1], seed, number);
}
