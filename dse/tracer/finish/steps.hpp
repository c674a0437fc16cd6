// The steps of `finish_trace`, in the order that they run.
#pragma once

#include "tracer/prove/proof.hpp"

namespace pqdse::tracer {

// The roots that touched the same bytes in some call, and whether they always had the very same pointer then.
using Overlaps = std::map<std::pair<uint32_t, uint32_t>, bool>;
Overlaps find_overlaps(const Plan& plan, const std::vector<RecordedCall>& calls);

void drop_unreached_code(Plan& plan, const Proof& proof);

// The bytes that the hardware has for a root, before and from its pointer.
struct Extent {
  uint64_t before = 0;
  uint64_t after = 0;
  SizeSource source = SizeSource::Declaration;
  bool used = false;        // the kernel can access it
  bool descends = false;    // the code or the trace goes below the pointer, not just a bound
  uint32_t word_bytes = 1;  // the widest access that C promises to be aligned

  uint64_t bytes() const { return before + after; }
};
std::vector<Extent> choose_sizes(const Plan& plan, const std::vector<RecordedCall>& calls, const Proof& proof,
                                 const Sizes& sizes);

// Disjoint sets of roots.
class Groups {
 public:
  explicit Groups(size_t roots) {
    while (leaders_.size() < roots) leaders_.push_back(leaders_.size());
  }
  uint32_t leader(uint32_t root) const {
    while (leaders_[root] != root) root = leaders_[root];
    return root;
  }
  void join(uint32_t leading, uint32_t other) { leaders_[leader(other)] = leader(leading); }

 private:
  std::vector<uint32_t> leaders_;
};

// Where a root is in the hardware.
struct Home {
  uint32_t array = kNone;
  uint32_t offset = 0;  // of its extent's start; kNone if each call places it
};

// Makes an array of each group, and rewrites accesses, arguments and instructions from roots to arrays.
std::vector<Home> place_arrays(Plan& plan, std::vector<RecordedCall>& calls, const Groups& groups,
                               const std::vector<Extent>& extents);

// In a kernel with shared callees, merges the arrays of some locals, and rewrites all that names them.
std::vector<Home> pool_locals(Plan& plan, std::vector<RecordedCall>& calls,
                              const std::vector<Extent>& extents, std::vector<Home> homes);

// Fills in the windows, assumptions and obstacles.
void describe_boundary(Plan& plan, const Proof& proof, const std::vector<Extent>& extents,
                       const std::vector<Home>& homes);

void apply_directives(const Directives& directives, bool buildable, Program& program);

// Whether the two may be kept in separate memories when the caller passes one pointer for both.
inline bool works_in_place(const Proof& proof, uint32_t a, uint32_t b) {
  return !proof.roots[a].conflicts.contains(b);
}

inline bool is_written(const RootProof& proof) { return !proof.may_write.empty(); }

}  // namespace pqdse::tracer
