// Addresses as linear forms, which show at compile time that two accesses are to the same word or are not.
#pragma once

#include "engine/logic/arena.hpp"
#include "engine/logic/bits.hpp"
#include "engine/logic/hash_index.hpp"

namespace pqdse::compiler {

using namespace logic;

// A constant plus multiples of unknown values, modulo 2^bits, the size of the largest array.
struct Linear {
  uint32_t terms = 0;  // equal for equal multiples of equal values; 0 for none
  uint64_t offset = 0;

  bool operator==(const Linear&) const = default;
};

struct Multiple {
  uint32_t unknown = 0;
  uint64_t factor = 1;

  bool operator==(const Multiple&) const = default;
};

class LinearForms {
 public:
  struct Part {
    Linear form;
    uint64_t factor;
  };

  explicit LinearForms(uint32_t bits) : bits_(bits), mask_((uint64_t{1} << bits) - 1), terms_(1) {}

  // Nothing is known of it but its bits, which must outlive this.
  Linear opaque(BitView value);

  // Likewise, and it is not taken for a number even if it is a constant.
  Linear unknown(BitView value);

  // The sum of each form times its factor.
  Linear combine(View<Part> parts);

  View<Multiple> terms(Linear form) const { return terms_[form.terms]; }
  BitView bits_of(uint32_t unknown) const { return unknowns_[unknown]; }

 private:
  uint32_t number(View<Multiple> terms);

  uint32_t bits_;
  uint64_t mask_;
  Arena arena_;
  std::vector<BitView> unknowns_;
  std::vector<View<Multiple>> terms_;
  HashIndex unknown_index_, term_index_;
};

}  // namespace pqdse::compiler
