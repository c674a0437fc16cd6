#include "engine/masking/operators.hpp"

#include <deque>

namespace pqdse::masking {
namespace {

Word slice(const Word& word, size_t start, size_t end) {
  return {word.begin() + static_cast<ptrdiff_t>(start), word.begin() + static_cast<ptrdiff_t>(end)};
}

Word moved_up(const Word& word, size_t places, size_t width) {
  Word result(places);
  result.insert(result.end(), word.begin(), word.end());
  result.resize(width);
  return result;
}

bool is_public(const Word& word) { return std::ranges::none_of(word, &Signal::secret); }

// The carry out of each column, by a Sklansky prefix tree. Liveness drops the nodes that nothing needs.
Word carries(Gadgets& gadgets, const Word& a, const Word& b, Word passes, bool carry_in) {
  Word either(a.size());
  if (carry_in) either[0] = passes[0];
  Word makes = gadgets.settled(gadgets.xor_(gadgets.and_(a, b), either));
  for (size_t span = 1; span < a.size(); span *= 2) {
    Word upper_makes, upper_passes, lower_makes, lower_passes;
    for (size_t at = span; at < a.size(); at = (at + 1) | span) {
      const size_t below = (at & ~(span - 1)) - 1;
      upper_makes.push_back(makes[at]);
      upper_passes.push_back(passes[at]);
      lower_makes.push_back(makes[below]);
      lower_passes.push_back(passes[below]);
    }
    const Word made = gadgets.settled(gadgets.xor_(gadgets.and_(upper_passes, lower_makes), upper_makes));
    const Word passed = gadgets.settled(gadgets.and_(upper_passes, lower_passes));
    for (size_t at = span, next = 0; at < a.size(); at = (at + 1) | span, ++next) {
      makes[at] = made[next];
      passes[at] = passed[next];
    }
  }
  return makes;
}

// Full adders bring three rows down to two, until one adder can end it.
Word sum(Gadgets& gadgets, std::deque<Word> rows, bool carry_in) {
  const size_t width = rows[0].size();
  for (; rows.size() > 2; rows.erase(rows.begin(), rows.begin() + 3)) {
    const Word differ = gadgets.xor_(rows[0], rows[1]);
    const Word majority = gadgets.xor_(gadgets.and_(differ, gadgets.xor_(rows[0], rows[2])), rows[0]);
    rows.push_back(gadgets.xor_(differ, rows[2]));
    rows.push_back(gadgets.settled(moved_up(majority, 1, width)));
  }
  if (rows.size() == 1 && !carry_in) return rows[0];
  rows.resize(2, Word(width));
  const Word passes = gadgets.xor_(rows[0], rows[1]);
  Word carried = moved_up(carries(gadgets, rows[0], rows[1], passes, carry_in), 1, width);
  carried[0] = {{carry_in}};
  return gadgets.xor_(passes, carried);
}

// What is public is added up in the clear, with the ones that complete each negation.
Word signed_sum(Gadgets& gadgets, const std::vector<Word>& operands, BitView negative) {
  const size_t width = operands[0].size();
  std::deque<Word> rows;
  Terms known;
  uint64_t ones = 0;
  for (size_t at = 0; at < operands.size(); ++at) {
    if (is_public(operands[at])) {
      known.push_back({gadgets.logic.keep<Bit>(share_of(operands[at], 0)), negative[at] != 0});
      continue;
    }
    rows.push_back(negative[at] ? gadgets.invert(operands[at]) : operands[at]);
    ones += negative[at];
  }
  const bool carry_in = known.empty() && ones == 1;
  if (!carry_in && (ones || !known.empty())) {
    known.push_back({gadgets.logic.keep<Bit>(constant(ones, width))});
    rows.push_back(public_word(gadgets.logic.sum(known, width)));
  }
  return sum(gadgets, rows, carry_in);
}

Word product(Gadgets& gadgets, const Word& a, const Word& b, size_t width) {
  std::deque<Word> rows;
  for (size_t at = 0; at < std::min(b.size(), width); ++at)
    rows.push_back(gadgets.settled(moved_up(gadgets.and_(a, Word(a.size(), b[at])), at, width)));
  return sum(gadgets, rows, false);
}

Word all(Gadgets& gadgets, Word bits) {
  while (bits.size() > 1) {
    const size_t half = bits.size() / 2;
    Word both = gadgets.and_(slice(bits, 0, half), slice(bits, half, 2 * half));
    if (bits.size() % 2) both.push_back(bits.back());
    bits = both;
  }
  return bits;
}

}  // namespace

Word masked_operator(Gadgets& gadgets, const Cell& cell, std::vector<Word> operands) {
  switch (cell.kind) {
    case Kind::Wire:
      return operands[0];
    case Kind::Not:
      return gadgets.invert(operands[0]);
    case Kind::And:
      return gadgets.and_(operands[0], operands[1]);
    case Kind::Or:
      return gadgets.or_(operands[0], operands[1]);
    case Kind::Xor:
      return gadgets.xor_(operands[0], operands[1]);
    case Kind::Mux:
      return gadgets.mux(operands[0][0], operands[1], operands[2]);
    case Kind::Pick:
      return gadgets.pick(share_of(operands[0], 0), {operands.begin() + 1, operands.end()});
    default:
      break;
  }
  for (Word& operand : operands) operand = gadgets.settled(operand);
  if (cell.kind == Kind::Sum) return signed_sum(gadgets, operands, cell.negative);
  if (cell.kind == Kind::Mul) return product(gadgets, operands[0], operands[1], cell.bits.size());
  const Word inverse = gadgets.invert(operands[0]), alike = gadgets.xor_(inverse, operands[1]);
  if (cell.kind == Kind::Equal) return all(gadgets, alike);
  // b > a if b + ~a carries.
  return {carries(gadgets, inverse, operands[1], alike, false).back()};
}

}  // namespace pqdse::masking
