// A kernel's code and the path that each call took through it. The tracer shares this header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/trace/program.hpp"

namespace pqdse {

// Traces with more dynamic operations are refused.
inline constexpr uint64_t kMaxOperations = 200'000'000;

// Raw addresses are not kept, so a trace is the same wherever the program was loaded.
struct Access {
  uint32_t array = 0;
  uint32_t offset = 0;
};

// One call of the top function.
struct Invocation {
  std::vector<uint32_t> path;       // every block entered, a callee's too, in order
  std::vector<Access> accesses;     // one per Load and Store, in order; none is wider than 64 bits
  std::vector<uint64_t> values;     // what each access moved; empty unless asked for
  std::vector<uint64_t> arguments;  // a scalar's bits, or a pointer's byte offset into its array
  uint64_t result = 0;
  // In a sampled trace, for each operation: how much of this call there is in that operation's mean call.
  std::vector<double> shares = {};

  void fields(auto& visit) { visit(path, accesses, values, arguments, result, shares); }
};

struct Trace {
  Program program;
  std::vector<Invocation> invocations;
  std::string failed_check;  // if main ended with a status other than 0: that, and its last output

  void fields(auto& visit) { visit(program, invocations, failed_check); }
};

}  // namespace pqdse
