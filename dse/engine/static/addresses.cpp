#include "engine/static/addresses.hpp"

namespace pqdse::compiler {

uint32_t LinearForms::number(View<Multiple> terms) {
  if (terms.empty()) return 0;
  uint64_t hash = 0;
  for (const Multiple& term : terms) hash = mix(mix(hash, term.unknown), term.factor);
  const uint32_t found =
      term_index_.find_or_add(hash, terms_.size(), [&](uint32_t other) { return terms_[other] == terms; });
  if (found == terms_.size()) terms_.push_back(arena_.keep(terms));
  return found;
}

Linear LinearForms::opaque(BitView value) {
  value = significant(value.first(bits_));
  return is_constant(value) ? Linear{0, least(value)} : unknown(value);
}

Linear LinearForms::unknown(BitView value) {
  const Multiple once{unknown_index_.find_or_add(mix(0, value), unknowns_.size(),
                                                 [&](uint32_t other) { return unknowns_[other] == value; })};
  if (once.unknown == unknowns_.size()) unknowns_.push_back(value);
  return {number(View<Multiple>(&once, 1)), 0};
}

Linear LinearForms::combine(View<Part> parts) {
  SmallVector<Multiple, 8> all, merged;
  uint64_t offset = 0;
  for (const Part& part : parts) {
    offset += part.form.offset * part.factor;
    for (const Multiple& term : terms(part.form)) all.push_back({term.unknown, term.factor * part.factor});
  }
  std::sort(all.begin(), all.end(), [](Multiple a, Multiple b) { return a.unknown < b.unknown; });
  for (size_t at = 0; at < all.size(); ++at) {
    if (at + 1 < all.size() && all[at + 1].unknown == all[at].unknown) {
      all[at + 1].factor += all[at].factor;
    } else if (all[at].factor & mask_) {
      merged.push_back({all[at].unknown, all[at].factor & mask_});
    }
  }
  return {number(merged), offset & mask_};
}

}  // namespace pqdse::compiler
