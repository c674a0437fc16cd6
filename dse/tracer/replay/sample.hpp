// Which calls a trace keeps when it is of whole operations, which may make a million of them.
#pragma once

#include <unordered_set>

#include "tracer/replay/recording.hpp"

namespace pqdse::tracer {

// Calls of about the same length are of one kind, and the first stands for the rest in proportion to their
// operations. Every call still shows how large the arrays are and how they overlap.
class Sample {
 public:
  explicit Sample(const Plan& plan) : plan_(plan), operations_(plan.operations) {}

  void announce(size_t operation, bool begins) { operations_.at(operation).depth += begins ? 1 : -1; }

  // Adds what is new about the call to `calls`, and returns whether that includes its path.
  bool add(RecordedCall&& call, uint64_t length, std::vector<RecordedCall>& calls);

  // Sets Invocation::shares. If no operation made a call, none remains.
  void finish(std::vector<RecordedCall>& calls) const;

 private:
  struct Operation {
    int64_t depth = 0;
    uint64_t calls = 0;
  };
  struct Kind {
    size_t call;
    uint64_t length;
  };

  const Plan& plan_;
  std::vector<Operation> operations_;
  std::map<std::pair<uint64_t, int64_t>, Kind> kinds_;  // by selector and rounded logarithm of the length
  std::unordered_set<std::string> layouts_;
};

}  // namespace pqdse::tracer
