// Sums, products, quotients and shifts, each as narrow as its operands allow.
#pragma once

#include "engine/logic/boolean.hpp"

namespace pqdse::logic {

struct Term {
  BitView bits;
  bool negative = false;

  bool operator==(const Term&) const = default;
};
using Terms = SmallVector<Term, 16>;

void append(Terms& terms, View<Term> more, bool negated);

struct Division {
  Bits quotient, remainder;
};

// No cell adds up more than `rows` rows. Larger ones are split, so that registers can go between.
class Arithmetic : public Boolean {
 public:
  static constexpr uint32_t kMaxRows = 256;

  explicit Arithmetic(uint32_t rows = kMaxRows) : rows_(rows) {}

  // Lets one cell multiply signed numbers. Otherwise the rows of their signs are terms of a sum.
  void allow_signed_products() { has_signed_products_ = true; }

  Bits sum(View<Term> terms, size_t width);

  // Terms whose sum is the product modulo 2^width. Their bits last as long as the netlist.
  Terms product_terms(BitView a, BitView b, size_t width);
  Bits product(BitView a, BitView b, size_t width) { return sum(product_terms(a, b, width), width); }

  // As in C.
  Division divide(BitView a, BitView b, bool is_signed = false);

  // One row of multiplexers for each bit of the amount that is not constant.
  Bits shift(BitView bits, BitView amount, bool left, bool is_signed = false);

  // Whether another limit on rows would have made the same cells.
  bool is_same_with(uint32_t rows) const { return rows == rows_ || tallest_ <= std::min(rows, rows_); }

 private:
  template <class Integer>
  Bits sum_within(View<Term> terms, size_t width);
  template <class Integer>
  Bits add_rows(Terms& rows, const Integer& offset, size_t width);
  BitView signed_product(BitView a, BitView b, size_t width);
  Bits negate_if(Bit condition, BitView bits);
  template <class Integer>
  Division divide_by_constant(BitView a, BitView b);
  Division divide_by_restoring(BitView a, BitView b);

  uint32_t rows_;
  bool has_signed_products_ = false;
  size_t tallest_ = 0;  // the most rows that any operator asked for
};

}  // namespace pqdse::logic
