#include "engine/static/bundles.hpp"

namespace pqdse::compiler {
namespace {

// Neighbours in memory are near each other in the code too, and a longer search would be quadratic.
constexpr size_t kBundlesSearched = 16;
// Each lane's predicate adds a gate or two to that of the lane before, and a port has at most 16.
constexpr int kDeepestPredicate = 40;

}  // namespace

// As far as the gates show it: the premise is a conjunction that includes the conclusion.
bool Bundles::implies(Bit premise, Bit conclusion, int depth) const {
  if (premise == conclusion || conclusion == 1) return true;
  if (premise < conclusion || depth == 0) return false;
  const Cell& cell = logic_.cell(logic_.driver(premise));
  if (cell.kind != Kind::And || cell.bits.size() > 1) return false;
  return std::ranges::any_of(cell.operands,
                             [&](BitView term) { return implies(term[0], conclusion, depth - 1); });
}

// A guard compares single words, and a flattened nest orders its inner and its outer code by different rules.
bool Bundles::can_share(uint32_t node, uint32_t other) const {
  const uint32_t inner = flow_.regions[flow_.nodes[node].region].loop;
  int inside = 0;
  for (const uint32_t each : {node, other}) {
    for (uint32_t loop = code_.blocks[flow_.nodes[each].block].loop; loop != kNone;
         loop = code_.loops[loop].parent) {
      if (code_.loops[loop].assumption != kNone) return false;
      inside += loop == inner;
    }
  }
  return inside != 1;
}

// If the word could be in the bundle, were no other access in the way.
std::optional<int32_t> Bundles::distance_to(const Bundle& bundle, const Word& word, const SramPlace& place,
                                            const Memory& memory) const {
  const Request &first = words_[bundle.members[0].word].request, &request = word.request;
  if (first.array != request.array || first.store != request.store ||
      first.address.terms != request.address.terms)
    return {};
  const int unused = 64 - code_.offset_bits;
  const int64_t distance =
      static_cast<int64_t>((request.address.offset - first.address.offset) << unused) >> unused;
  const int64_t span =
      std::max<int64_t>(bundle.high, distance + memory.word_bytes) - std::min<int64_t>(bundle.low, distance);
  if (span > memory.sram.port_bytes || (distance < 0 && !request.store) ||
      std::ranges::count(bundle.members, distance, &Member::distance))
    return {};
  // Two accesses to an array of several windows may each have another base.
  const bool same_access = first.node == request.node && first.position == request.position;
  if (!same_access && (first.is_volatile || request.is_volatile || place.windowed)) return {};
  if (!can_share(first.node, request.node) || !implies(place.wanted, bundle.place.wanted, kDeepestPredicate))
    return {};
  return distance;
}

// Whether nothing has come since that may touch one of these words.
bool Bundles::can_wait(const Bundle& stores, const History& history) const {
  return std::ranges::all_of(stores.members, [&](const Member& member) {
    const Request& request = words_[member.word].request;
    return history.overlapping(request.address, request.node).last() == member.position;
  });
}

// Cells are in topological order, so all that later members may need is made first.
void Bundles::open_load(Bundle& bundle, const Memory& memory) {
  const uint32_t bytes = memory.words * memory.word_bytes;
  const BitView offset = bundle.place.offset;
  bundle.inside = {1};
  if (bundle.place.readable == Readable::Array) {
    for (uint32_t skip = memory.word_bytes; skip < memory.sram.port_bytes; skip += memory.word_bytes)
      bundle.inside.push_back(skip < bytes ? logic_.less(offset, constant(bytes - skip, offset.size())) : 0);
  } else {
    bundle.inside.resize(memory.sram.port_bytes / memory.word_bytes, 1);
  }
  bundle.cell = &logic_.declare(Kind::Load, size_t{8} * memory.sram.port_bytes);
  bundle.bits = bundle.cell->bits;
}

void Bundles::join_load(Bundle& bundle, Word& word, Bit predicate, Bit enable) {
  const size_t distance = bundle.members.back().distance, bytes = bundle.word_bytes;
  bundle.enables.resize(bundle.high);
  std::fill_n(bundle.enables.begin() + distance, bytes, enable);
  bundle.cell->bits = bundle.bits.first(8 * bundle.enables.size());
  logic_.connect(*bundle.cell,
                 {BitView(&predicate, 1), bundle.place.array, bundle.place.offset, {}, bundle.enables});
  word.value = bundle.bits.slice(8 * distance, 8 * bytes);
}

// It takes the place of the bundle's cell so far.
void Bundles::make_store(Bundle& bundle, const Word& last) {
  const auto word_of = [&](const Member& member) -> const Word& {
    return member.word < words_.size() ? words_[member.word] : last;
  };
  const Bit predicate = word_of(bundle.members[0]).predicate;
  Bits enables(bundle.high - bundle.low, 0), data(8 * enables.size(), 0), offset = bundle.place.offset;
  for (const Member& member : bundle.members) {
    const Word& word = word_of(member);
    const size_t at = member.distance - bundle.low;
    std::fill_n(enables.begin() + at, bundle.word_bytes, word.predicate == predicate ? 1 : word.predicate);
    std::ranges::copy(word.value, data.begin() + 8 * at);
  }
  if (bundle.low)
    offset = logic_.sum({{offset}, {constant(-bundle.low, offset.size()), true}}, offset.size());
  bundle.cell = &logic_.declare(Kind::Store, 1);
  logic_.connect(*bundle.cell, {BitView(&predicate, 1), bundle.place.array, offset, data, enables});
  last_store_ = bundle.cell->id;
}

void Bundles::add(Word& word, uint32_t position, const SramPlace& place, const Memory& memory,
                  const History& history) {
  const Request& request = word.request;
  const auto is_free_of_stores = [&] {
    RequestSet stores = history.overlapping(request.address, request.node);
    stores.keep(history.stores());
    return stores.last() == kNone;
  };
  int32_t distance = 0;
  for (size_t at = bundles_.size();
       word.bundle == kNone && at-- > 0 && bundles_.size() - at <= kBundlesSearched;) {
    const Bundle& bundle = bundles_[at];
    const auto found = distance_to(bundle, word, place, memory);
    if (!found) continue;
    const bool may_read = place.wanted == bundle.place.wanted || bundle.place.readable != Readable::Word;
    if (request.store ? can_wait(bundle, history)
                      : may_read && (last_store_ < bundle.cell->id || is_free_of_stores())) {
      word.bundle = at;
      distance = *found;
    }
  }
  if (word.bundle == kNone) {
    word.bundle = bundles_.size();
    bundles_.push_back({place, memory.word_bytes});
    if (!request.store) open_load(bundles_.back(), memory);
  }
  Bundle& bundle = bundles_[word.bundle];
  bundle.members.push_back({static_cast<uint32_t>(words_.size()), position, distance});
  bundle.low = std::min(bundle.low, distance);
  bundle.high = std::max<int32_t>(bundle.high, distance + memory.word_bytes);
  if (request.store) return make_store(bundle, word);
  const Bit predicate =
      bundle.members.size() == 1 ? word.predicate : words_[bundle.members[0].word].predicate;
  join_load(bundle, word, predicate,
            place.wanted == bundle.place.wanted ? 1 : bundle.inside[distance / memory.word_bytes]);
}

std::optional<Request> Bundles::carried_by(uint32_t word) const {
  const Bundle& bundle = bundles_[words_[word].bundle];
  Request carrier = words_[word].request;
  const auto is_needless = [&](const Member& member) { return words_[member.word].overwritten; };
  if (word != (carrier.store ? bundle.members.back() : bundle.members[0]).word ||
      std::ranges::all_of(bundle.members, is_needless))
    return {};
  SmallVector<Request, 16> riders;
  for (const Member& member : bundle.members) {
    if (member.word != word) riders.push_back(words_[member.word].request);
  }
  carrier.cell = bundle.cell;
  carrier.riders = logic_.keep<Request>(riders);
  return carrier;
}

}  // namespace pqdse::compiler
