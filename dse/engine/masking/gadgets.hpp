// Gates on Boolean shares. A linear gate works on each share alone. A product of two secrets is an HPC3
// gadget (Knichel and Moradi, "Low-Latency Hardware Private Circuits", CCS 2022), in the form that adds a
// third input as COMPRESS's library has it. Both are probe-isolating under glitches, so any circuit of them
// is too.
#pragma once

#include <array>

#include "engine/logic/arithmetic.hpp"
#include "engine/masking/scheme.hpp"

namespace pqdse::masking {

using namespace logic;

using Shares = std::array<Bit, kMaxShares>;

// One bit. While it is pending it stands for `value ^ (a & b)`, whose gadget is not made yet.
struct Signal {
  Shares value = {};  // all in the first share if it is public
  bool secret = false;
  bool pending = false;
  uint32_t depth = 0;  // gadgets in series before it, without a pending one
  Shares a = {}, b = {};
};
using Word = std::vector<Signal>;

Word public_word(BitView bits);
Bits share_of(const Word& word, uint32_t share, Shares Signal::* part = &Signal::value);

// What a gadget's registers hold for one share. That share of its result is `sum(own) ^ (a & sum(blinded))`.
struct Halfway {
  std::vector<Bits> own, blinded;
};

class Gadgets {
 public:
  Gadgets(Arithmetic& logic, uint32_t shares) : logic(logic), shares(shares) {}

  // These three may leave a product pending, so that a later XOR joins its gadget. Settle what has two users.
  Word xor_(Word a, Word b);
  Word and_(Word a, Word b);
  Word invert(const Word& a) { return xor_(a, public_word(Bits(a.size(), 1))); }

  Word or_(const Word& a, const Word& b) { return invert(and_(invert(a), invert(b))); }
  Word mux(const Signal& select, const Word& yes, Word no);
  Word pick(BitView selects, std::vector<Word> values);

  // The same value in fresh shares, a cycle later.
  Word refreshed(Word word);

  // Makes the gadgets of what is pending. Their results come a cycle later.
  Word settled(Word word);

  // The first half of those gadgets, by share. `fed_back` is for first order, where a gadget's registers
  // reach its own inputs in the next cycle: a probe there sees two cycles, so it must not see all of the
  // blinding.
  std::vector<Halfway> first_half(const Word& products, bool fed_back);
  Bits second_half(const Halfway& terms, BitView a);

  Arithmetic& logic;
  const uint32_t shares;
  size_t count = 0;  // of one bit each

 private:
  Bits random(const Word& products, uint32_t pair);
  Bits sum(const std::vector<Bits>& terms);
  void set(Word& word, const auto& make_share);
};

}  // namespace pqdse::masking
