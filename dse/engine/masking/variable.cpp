#include "engine/masking/variable.hpp"

namespace pqdse::masking {

MaskedVariable::MaskedVariable(Gadgets& gadgets, Name name, std::vector<Keeping> keeping)
    : value(keeping.size(), {.secret = true}), gadgets_(&gadgets), keeping_(std::move(keeping)) {
  const Keeping most = std::ranges::max(keeping_);
  const Field end = most == Keeping::Shares ? kBlinded : most == Keeping::Gadget ? kSecondOwn : kFields;
  cell = &gadgets.logic.declare(Kind::Variable, place(end, 0, 0), name);
  for (uint32_t share = 0; share < gadgets.shares; ++share) {
    const auto field = [&](Field which, Keeping needs) {
      Bits bits;
      for (size_t at = 0; at < value.size(); ++at)
        bits.push_back(keeping_[at] >= needs ? cell->bits[place(which, share, at)] : 0);
      return bits;
    };
    const Halfway terms{{field(kOwn, Keeping::Shares), field(kSecondOwn, Keeping::FedBack)},
                        {field(kBlinded, Keeping::Gadget)}};
    const Bits bits = gadgets.second_half(terms, field(kFactor, Keeping::Gadget));
    for (size_t at = 0; at < value.size(); ++at) value[at].value[share] = bits[at];
  }
}

Bits MaskedVariable::stored(Word word, bool keeps_products) {
  Bits bits(cell->bits.size(), 0);
  for (const Keeping keeping : {Keeping::Gadget, Keeping::FedBack}) {
    Word products;
    Bits places;
    for (size_t at = 0; at < word.size(); ++at) {
      if (!keeps_products || !word[at].pending || keeping_[at] != keeping) continue;
      products.push_back(std::exchange(word[at], {}));
      places.push_back(at);
    }
    if (products.empty()) continue;
    const std::vector<Halfway> halves = gadgets_->first_half(products, keeping == Keeping::FedBack);
    for (uint32_t share = 0; share < gadgets_->shares; ++share) {
      for (size_t lane = 0; lane < places.size(); ++lane) {
        word[places[lane]].value[share] = halves[share].own[0][lane];
        bits[place(kBlinded, share, places[lane])] = halves[share].blinded[0][lane];
        bits[place(kFactor, share, places[lane])] = products[lane].a[share];
        if (keeping == Keeping::FedBack)
          bits[place(kSecondOwn, share, places[lane])] = halves[share].own[1][lane];
      }
    }
  }
  word = gadgets_->settled(word);
  for (uint32_t share = 0; share < gadgets_->shares; ++share) {
    for (size_t at = 0; at < word.size(); ++at) bits[place(kOwn, share, at)] = word[at].value[share];
  }
  return bits;
}

}  // namespace pqdse::masking
