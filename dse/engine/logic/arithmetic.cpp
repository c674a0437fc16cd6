#include "engine/logic/arithmetic.hpp"

#include "engine/logic/wide_integer.hpp"

namespace pqdse::logic {
namespace {

// The widest sum whose range fits __int128 with any number of rows.
constexpr size_t kNativeWidth = 96;

// The value when every signal is at `level`.
template <class Integer>
Integer value_at(BitView bits, bool level) {
  Integer value = 0;
  for (size_t start = 0; start < bits.size(); start += 32) {
    const BitView part = bits.slice(start, 32);
    uint32_t word = 0;
    for (size_t at = 0; at < part.size(); ++at) word |= uint32_t{level ? part[at] != 0 : part[at] == 1} << at;
    if (word) value = value + (Integer(word) << start);
  }
  return value;
}

template <class Integer>
Bits bits_of(const Integer& value, size_t width) {
  Bits bits = constant(static_cast<uint64_t>(value), std::min<size_t>(width, 64));
  if (width > 64) bits.append(bits_of<Integer>(value >> 64, width - 64));
  return bits;
}

template <class Integer>
size_t bit_length(const Integer& value) {
  const Integer upper = value >> 64;
  return upper ? 64 + bit_length(upper) : std::bit_width(static_cast<uint64_t>(value));
}

// Whether the value is a narrower signed one.
bool is_extended(BitView bits) {
  return bits.size() > 1 && is_signal(bits.back()) && bits.back() == bits[bits.size() - 2];
}

// Visits the fewest powers of two that add or subtract up to a constant: (exponent, is it subtracted).
void for_signed_digits(BitView value, const auto& visit) {
  Bits rest(significant(value));
  for (size_t at = 0; at < rest.size(); ++at) {
    if (!rest[at]) continue;
    const bool negative = at + 2 < rest.size() && rest[at + 1];
    visit(at, negative);
    if (!negative) continue;
    size_t carry = at;
    while (carry < rest.size() && rest[carry]) rest[carry++] = 0;
    rest.resize(std::max(rest.size(), carry + 1));
    rest[carry] = 1;
  }
}

}  // namespace

void append(Terms& terms, View<Term> more, bool negated) {
  for (const Term& term : more) terms.push_back({term.bits, term.negative != negated});
}

Bits Arithmetic::sum(View<Term> terms, size_t width) {
  if (width == 0) return {};
  return width <= kNativeWidth ? sum_within<__int128>(terms, width) : sum_within<WideInteger>(terms, width);
}

template <class Integer>
Bits Arithmetic::sum_within(View<Term> terms, size_t width) {
  const Integer one = 1;
  Integer offset = 0;
  SmallVector<Bit, 512> signals(terms.size() * width, 0);
  Terms rows;
  for (const Term& term : terms) {
    const BitView bits = term.bits.first(width);
    const auto fixed = value_at<Integer>(bits, false);
    offset = term.negative ? offset - fixed : offset + fixed;
    if (is_constant(bits)) continue;
    Bit* row = signals.begin() + rows.size() * width;
    for (size_t at = 0; at < bits.size(); ++at) row[at] = is_signal(bits[at]) ? bits[at] : 0;
    rows.push_back({BitView(row, width), term.negative});
  }
  tallest_ = std::max(tallest_, rows.size());
  while (rows.size() > rows_) {
    Terms sums;
    for (size_t start = 0; start < rows.size(); start += rows_) {
      const View<Term> group = rows.slice(start, rows_);
      sums.push_back(group.size() == 1 ? group[0] : Term{keep(sum(group, width))});
    }
    rows = sums;
  }
  for (Term& row : rows) {
    if (rows.size() <= 2 || !is_extended(row.bits)) continue;
    // Offset binary: one inverter and a constant replace a row's copies of its sign.
    const size_t sign = signed_width(row.bits) - 1;
    row.bits = keep(resize(joined(row.bits.first(sign), {not_(row.bits[sign])}), width));
    offset = row.negative ? offset + (one << sign) : offset - (one << sign);
  }
  offset = offset - ((offset + (one << (width - 1))) >> width << width);
  Integer low = offset, high = offset;
  for (const Term& row : rows) {
    const Integer smallest = is_extended(row.bits) ? -(one << (signed_width(row.bits) - 1)) : Integer(0);
    const Integer largest = smallest ? ~smallest : value_at<Integer>(row.bits, true);
    low = row.negative ? low - largest : low + smallest;
    high = row.negative ? high - smallest : high + largest;
  }
  const size_t needed = low < 0 ? bit_length(std::max<Integer>(high, ~low)) + 1 : bit_length(high);
  return resize(add_rows(rows, offset, std::min(needed, width)), width, low < 0);
}

// Columns below the first that can carry are wires.
template <class Integer>
Bits Arithmetic::add_rows(Terms& rows, const Integer& offset, size_t width) {
  Bits result = bits_of(offset, width);
  size_t start = 0;
  for (; start < width; ++start) {
    uint32_t weight = result[start];
    Bit only = result[start];
    for (const Term& row : rows) {
      if (!row.bits[start]) continue;
      weight += row.negative ? 2 : 1;
      only = row.bits[start];
    }
    if (weight > 1) break;
    result[start] = only;
  }
  if (start == width) return result;
  for (Term& row : rows) row.bits = row.bits.first(width).from(start);
  std::sort(rows.begin(), rows.end(), [](const Term& a, const Term& b) {
    return a.negative != b.negative ? b.negative : a.bits < b.bits;
  });
  const Integer fixed = offset >> start;
  const Bits size = bits_of<Integer>(fixed < 0 ? -fixed : fixed, width - start);
  rows.push_back({size, fixed < 0});
  SmallVector<BitView, 16> operands;
  Bits negative;
  for (const Term& row : rows) {
    if (significant(row.bits).empty()) continue;
    operands.push_back(row.bits);
    negative.push_back(row.negative);
  }
  return joined(result.first(start), add(Kind::Sum, operands, width - start, negative));
}

Terms Arithmetic::product_terms(BitView first, BitView second, size_t width) {
  const Bits left = resize(first, width), right = resize(second, width);
  BitView a = left, b = right;
  Terms terms;
  if (is_constant(a)) std::swap(a, b);
  if (is_constant(b)) {
    for_signed_digits(b, [&](size_t places, bool negative) {
      if (places < width) terms.push_back({keep(shifted(a, places, width)), negative});
    });
    return terms;
  }
  if (is_extended(a) || is_extended(b)) {
    if (const BitView whole = signed_product(a, b, width); !whole.empty()) return {{whole}};
    if (!is_extended(a)) std::swap(a, b);
    const size_t sign = signed_width(a) - 1;
    const BitView row = keep(shifted(mask(b.first(width - sign), a[sign]), sign, width));
    terms = product_terms(a.first(sign), b, width);
    terms.push_back({row, true});
    return terms;
  }
  const size_t zeros = trailing_zeros(a) + trailing_zeros(b);
  if (zeros >= width) return terms;
  a = significant(a.slice(trailing_zeros(a), width - zeros));
  b = significant(b.slice(trailing_zeros(b), width - zeros));
  if (a.size() <= b.size()) std::swap(a, b);
  tallest_ = std::max(tallest_, b.size());
  for (size_t start = 0; start < b.size(); start += rows_) {
    const size_t room = width - zeros - start;
    const BitView wide = a.first(room), narrow = b.slice(start, rows_);
    const Bits part = narrow.size() == 1
                          ? mask(wide, narrow[0])
                          : Bits(add(Kind::Mul, {wide, narrow}, std::min(room, wide.size() + narrow.size())));
    terms.push_back({keep(shifted(part, zeros + start, width))});
  }
  return terms;
}

// Empty if it has too many rows for one cell, or too few to be worth one. As one cell it needs one
// carry-propagate adder and no registers inside, and can be shared whole.
BitView Arithmetic::signed_product(BitView a, BitView b, size_t width) {
  constexpr size_t kFewestRows = 4;
  const size_t zeros = trailing_zeros(a) + trailing_zeros(b);
  if (!has_signed_products_ || zeros >= width) return {};
  const size_t room = width - zeros;
  for (BitView* each : {&a, &b}) {
    *each = each->slice(trailing_zeros(*each), room);
    *each = each->first(signed_width(*each));
  }
  if (a.size() < b.size()) std::swap(a, b);
  if (b.size() < kFewestRows) return {};
  tallest_ = std::max(tallest_, b.size() + 1);
  if (b.size() + 1 > rows_) return {};
  const BitView product = add(Kind::Mul, {a, b}, std::min(room, a.size() + b.size()), {1});
  return keep(shifted(resize(product, room, true), zeros, width));
}

Division Arithmetic::divide(BitView a, BitView b, bool is_signed) {
  const size_t width = a.size();
  if (is_signed) {
    const auto size_of = [&](BitView x) {
      return resize(negate_if(x.back(), x.first(signed_width(x))), width);
    };
    const Bits dividend = size_of(a);
    const Division sizes = divide(dividend, size_of(b));
    return {negate_if(parity({a.back(), b.back()}), sizes.quotient), negate_if(a.back(), sizes.remainder)};
  }
  a = significant(a);
  b = significant(b);
  const Division result = b.empty() || !is_constant(b) ? divide_by_restoring(a, b)
                          : 2 * width < kNativeWidth   ? divide_by_constant<__int128>(a, b)
                                                       : divide_by_constant<WideInteger>(a, b);
  return {resize(result.quotient, width), resize(result.remainder, width)};
}

Bits Arithmetic::negate_if(Bit condition, BitView bits) {
  const Bits flipped = xor_(bits, Bits(bits.size(), condition));
  return sum({{flipped}, {BitView(&condition, 1)}}, bits.size());
}

// Multiply by the shortest reciprocal that is exact for every value of `a`.
template <class Integer>
Division Arithmetic::divide_by_constant(BitView a, BitView b) {
  if (trailing_zeros(b) + 1 == b.size()) return {a.from(b.size() - 1), a.first(b.size() - 1)};
  const auto largest = value_at<Integer>(a, true), divisor = value_at<Integer>(b, true);
  if (largest < divisor) return {{}, a};
  // reciprocal * divisor = 2^places + excess
  Integer reciprocal = 1, excess = divisor - 1;
  size_t places = 0;
  for (; !(excess * largest < Integer(1) << places); ++places) {
    reciprocal = reciprocal << 1;
    excess = excess << 1;
    if (excess < divisor) continue;
    reciprocal = reciprocal - 1;
    excess = excess - divisor;
  }
  const size_t width = bit_length<Integer>(largest * reciprocal);
  const Bits quotient = product(a, bits_of(reciprocal, width), width).from(places);
  Terms terms{{a}};
  append(terms, product_terms(quotient, b, b.size()), true);
  return {quotient, sum(terms, b.size())};
}

Division Arithmetic::divide_by_restoring(BitView a, BitView b) {
  Division result{Bits(a.size(), 0), {}};
  for (size_t at = a.size(); at-- > 0;) {
    const Bits partial = joined({a[at]}, result.remainder);
    const size_t size = partial.size();
    const Bits difference = sum({{partial}, {b.first(size), true}}, size + 1);
    const Bit too_small = any(joined({difference.back()}, b.from(size)));
    result.remainder = mux(too_small, partial, difference.first(size)).first(b.size());
    result.quotient[at] = not_(too_small);
  }
  return result;
}

Bits Arithmetic::shift(BitView bits, BitView amount, bool left, bool is_signed) {
  const size_t width = bits.size();
  Bits result(bits);
  size_t places = 1;
  for (const Bit select : amount.first(address_bits(width))) {
    if (select) {
      const Bits moved =
          left ? shifted(result, places, width) : resize(result.from(places), width, is_signed);
      result = mux(select, moved, result);
    }
    places *= 2;
  }
  return result;
}

}  // namespace pqdse::logic
