#include "engine/masking/gadgets.hpp"

#include "engine/trace/error.hpp"

namespace pqdse::masking {
namespace {

// About 10 million gate equivalents at first order.
constexpr size_t kMaxGadgets = 100'000;

}  // namespace

Word public_word(BitView bits) {
  Word word;
  for (const Bit bit : bits) word.push_back({{bit}});
  return word;
}

Bits share_of(const Word& word, uint32_t share, Shares Signal::* part) {
  Bits bits;
  for (const Signal& signal : word) bits.push_back((signal.*part)[share]);
  return bits;
}

// Shares that have all become constants hide nothing.
void Gadgets::set(Word& word, const auto& make_share) {
  std::vector<Bits> made;
  made.reserve(shares);
  for (uint32_t share = 0; share < shares; ++share) made.push_back(make_share(share));
  for (size_t at = 0; at < word.size(); ++at) {
    Shares& value = word[at].value;
    for (uint32_t share = 0; share < shares; ++share) value[share] = made[share][at];
    if (word[at].pending || std::ranges::any_of(value, is_signal)) continue;
    word[at] = {{value[0] ^ value[1] ^ value[2]}};
  }
}

Word Gadgets::xor_(Word a, Word b) {
  // A product takes in only what is ready as soon as its factors are.
  Word late(a.size());
  for (size_t at = 0; at < a.size(); ++at) {
    if (a[at].depth + a[at].pending < b[at].depth + b[at].pending) std::swap(a[at], b[at]);
    if (a[at].pending && b[at].depth + b[at].pending > a[at].depth) late[at] = a[at];
  }
  const Word ready = settled(late);
  b = settled(b);
  for (size_t at = 0; at < a.size(); ++at) {
    if (late[at].pending) a[at] = ready[at];
    a[at].secret |= b[at].secret;
    a[at].depth = std::max(a[at].depth, b[at].depth);
  }
  set(a, [&](uint32_t share) { return logic.xor_(share_of(a, share), share_of(b, share)); });
  return a;
}

Word Gadgets::and_(Word a, Word b) {
  a = settled(a);
  b = settled(b);
  Word result;
  Bits factors;  // public
  for (size_t at = 0; at < a.size(); ++at) {
    if (!a[at].secret) std::swap(a[at], b[at]);
    const bool same = a[at].value == b[at].value, pending = b[at].secret && !same;
    result.push_back(
        {{}, a[at].secret, pending, std::max(a[at].depth, b[at].depth), a[at].value, b[at].value});
    factors.push_back(b[at].secret ? same : b[at].value[0]);
  }
  set(result, [&](uint32_t share) { return logic.and_(share_of(a, share), factors); });
  return result;
}

Word Gadgets::mux(const Signal& select, const Word& yes, Word no) {
  if (!select.secret) return pick({select.value[0], logic.not_(select.value[0])}, {yes, no});
  no = settled(no);
  return xor_(and_(xor_(yes, no), Word(no.size(), settled({select})[0])), no);
}

Word Gadgets::pick(BitView selects, std::vector<Word> values) {
  Word result(values[0].size());
  for (Word& value : values) {
    value = settled(value);
    for (size_t at = 0; at < result.size(); ++at) {
      result[at].secret |= value[at].secret;
      result[at].depth = std::max(result[at].depth, value[at].depth);
    }
  }
  set(result, [&](uint32_t share) {
    Choices choices;
    for (size_t at = 0; at < values.size(); ++at)
      choices.push_back({selects[at], logic.keep<Bit>(share_of(values[at], share))});
    return logic.pick(choices);
  });
  return result;
}

Bits Gadgets::sum(const std::vector<Bits>& terms) {
  Bits total = terms[0];
  for (size_t at = 1; at < terms.size(); ++at) total = logic.xor_(total, terms[at]);
  return total;
}

// Its operands only hold it back until the gadget's inputs are there.
Bits Gadgets::random(const Word& products, uint32_t pair) {
  SmallVector<BitView, 9> inputs;
  for (uint32_t share = 0; share < shares; ++share) {
    for (const auto part : {&Signal::a, &Signal::b, &Signal::value})
      inputs.push_back(logic.keep<Bit>(share_of(products, share, part)));
  }
  Cell& cell = logic.declare(Kind::Random, products.size(), {"fresh", "", pair});
  logic.connect(cell, inputs);
  return cell.bits;
}

std::vector<Halfway> Gadgets::first_half(const Word& products, bool fed_back) {
  count += products.size();
  if (count > kMaxGadgets) {
    throw InputError(std::string(logic.origin.place) +
                     ": masking this takes over 100,000 gadgets. Lower `unroll`, or mask a smaller kernel.");
  }
  std::vector<Halfway> halves(shares);
  for (uint32_t one = 0, pair = 0; one < shares; ++one) {
    for (uint32_t other = one + 1; other < shares; ++other, ++pair) {
      const Bits blinding = random(products, pair), refresh = random(products, pair);
      const Bits second_refresh = fed_back ? random(products, pair) : Bits();
      for (const auto& [own, foreign] : {std::pair(one, other), std::pair(other, one)}) {
        Halfway& half = halves[own];
        const Bits a = share_of(products, own, &Signal::a);
        // Its first term has the share's own product, and the third input.
        const bool first = half.own.empty();
        const Bits factor = first ? logic.xor_(share_of(products, own, &Signal::b), blinding) : blinding;
        const Bits addend = first ? logic.xor_(share_of(products, own), refresh) : refresh;
        half.own.push_back(logic.xor_(logic.and_(a, factor), addend));
        half.blinded.push_back(logic.xor_(share_of(products, foreign, &Signal::b), blinding));
        if (!fed_back) continue;
        const Bits second_blinding = random(products, pair);
        half.own.push_back(logic.xor_(logic.and_(a, second_blinding), second_refresh));
        half.blinded.back() = logic.xor_(half.blinded.back(), second_blinding);
      }
    }
  }
  return halves;
}

Bits Gadgets::second_half(const Halfway& terms, BitView a) {
  return logic.xor_(sum(terms.own), logic.and_(a, sum(terms.blinded)));
}

Word Gadgets::refreshed(Word word) {
  count += word.size();
  std::vector<std::vector<Bits>> terms(shares);
  for (uint32_t share = 0; share < shares; ++share) terms[share] = {share_of(word, share)};
  for (uint32_t one = 0, pair = 0; one < shares; ++one) {
    for (uint32_t other = one + 1; other < shares; ++other, ++pair)
      terms[one].push_back(terms[other].emplace_back(random(word, pair)));
  }
  set(word, [&](uint32_t share) { return Bits(logic.add(Kind::Fence, {sum(terms[share])}, word.size())); });
  return word;
}

Word Gadgets::settled(Word word) {
  Word products;
  std::ranges::copy_if(word, std::back_inserter(products), &Signal::pending);
  if (products.empty()) return word;
  std::vector<Halfway> halves = first_half(products, false);
  for (Halfway& half : halves) {
    for (std::vector<Bits>* terms : {&half.own, &half.blinded}) {
      for (Bits& term : *terms) term = logic.add(Kind::Fence, {term}, term.size());
    }
  }
  set(products,
      [&](uint32_t share) { return second_half(halves[share], share_of(products, share, &Signal::a)); });
  auto product = products.begin();
  for (Signal& signal : word) {
    if (signal.pending) signal = {product++->value, true, false, signal.depth + 1};
  }
  return word;
}

}  // namespace pqdse::masking
