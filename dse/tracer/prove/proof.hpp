// What holds on every input. It is found by running the kernel's code on intervals: a branch that the
// intervals decide goes one way, any other goes both, and a loop is followed iteration by iteration. Only a
// loop that does not end that way is summarised. No traced value takes part.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "tracer/prove/value.hpp"
#include "tracer/replay/recording.hpp"

namespace pqdse::tracer {

// Every Interval here is of bytes, from the first to the last, relative to a root's pointer.
struct RootProof {
  std::optional<Interval> reach;  // empty if it is never accessed
  std::vector<Interval> may_read, may_write, always_read, always_written;
  std::set<uint32_t> conflicts;  // the roots that must not have the very same pointer
  uint64_t sources = 0;          // all that may be stored in it
};

struct Proof {
  std::vector<bool> reached;  // by block; empty if nothing is proved
  std::vector<RootProof> roots;
  std::vector<std::map<uint32_t, Interval>> reaches;       // by instruction, then by root
  std::set<std::pair<uint32_t, uint32_t>> pointer_stores;  // an instruction, and a root that it stores one in
  std::vector<Interval> ranges;                      // by instruction: the low 32 bits of all that it gives
  std::set<uint32_t> lost;                           // accesses through a pointer of unknown origin
  std::set<std::pair<uint32_t, uint32_t>> compared;  // roots whose pointers are compared or subtracted
};

// It also fills the fields of the program that hold proofs: sources, pointees (as roots), max_trips and
// proved_independent. Roots with the same number in `groups` may overlap. `effort` is in operations.
Proof prove(Plan& plan, const std::vector<uint32_t>& groups, uint64_t effort);

// For `prove`. It finds more independent loops, and fewer conflicts.
void prove_by_strides(Plan& plan, Proof& proof);

}  // namespace pqdse::tracer
