#include "engine/static/bundles.hpp"

namespace pqdse::compiler {
namespace {

// Neighbours in memory are near each other in the code too, and a longer search would be quadratic.
constexpr size_t kBundlesSearched = 16;
// Each lane's predicate adds a few cells to that of the lane before, and a port has at most 16 lanes.
constexpr size_t kCellsSearched = 256;

}  // namespace

// As far as the gates show it: the premise is a conjunction that includes the conclusion.
bool Bundles::implies(Bit premise, Bit conclusion) const {
  Bits terms{1, premise};
  for (size_t at = 0; at < std::min(terms.size(), kCellsSearched); ++at) {
    if (terms[at] == conclusion) return true;
    const Cell& cell = logic_.cell(logic_.driver(terms[at]));
    if (terms[at] < conclusion || cell.kind != Kind::And || cell.bits.size() > 1) continue;
    for (const BitView term : cell.operands) terms.push_back(term[0]);
  }
  return false;
}

// Whether it can be known before that load is made, because it needs nothing that was loaded since.
bool Bundles::can_precede(Bit bit, const Cell& load) const {
  Bits cells{logic_.driver(bit)};
  for (size_t at = 0; at < cells.size(); ++at) {
    const Cell& cell = logic_.cell(cells[at]);
    if (cell.id < load.id) continue;
    if (cell.kind == Kind::Load || at == kCellsSearched) return false;
    for (const BitView operand : cell.operands) {
      for (const Bit input : operand) {
        const uint32_t id = logic_.driver(input);
        if (id >= load.id && !cells.contains(id)) cells.push_back(id);
      }
    }
  }
  return true;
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
  if (!can_share(first.node, request.node) || !implies(place.wanted, bundle.place.wanted)) return {};
  return distance;
}

// Whether nothing has come since that may touch one of these words.
bool Bundles::can_wait(const Bundle& stores, const History& history) const {
  return std::ranges::all_of(stores.members, [&](const Member& member) {
    const Request& request = words_[member.word].request;
    return history.overlapping(request.address, request.node).last() == member.position;
  });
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

// When the bundle must read the word, if it can. What lies beside the driver's own arrays is harmless to
// read.
std::optional<Bit> Bundles::enable_for(const Bundle& loads, const Word& word, const SramPlace& place,
                                       const History& history) const {
  if (last_store_ > loads.cell->id) {
    RequestSet stores = history.overlapping(word.request.address, word.request.node);
    stores.keep(history.stores());
    if (stores.last() != kNone) return {};
  }
  if (place.wanted == loads.place.wanted || loads.place.lent) return 1;
  return can_precede(word.predicate, *loads.cell) ? std::optional(word.predicate) : std::nullopt;
}

void Bundles::add(Word& word, uint32_t position, const SramPlace& place, const Memory& memory,
                  const History& history) {
  const bool store = word.request.store;
  int32_t distance = 0;
  Bit enable = 1;
  const size_t oldest = bundles_.size() - std::min(bundles_.size(), kBundlesSearched);
  for (size_t at = bundles_.size(); at-- > oldest;) {
    const auto found = distance_to(bundles_[at], word, place, memory);
    if (!found || (store && !can_wait(bundles_[at], history))) continue;
    const std::optional<Bit> when = store ? 1 : enable_for(bundles_[at], word, place, history);
    if (!when) continue;
    word.bundle = at;
    distance = *found;
    enable = *when;
    break;
  }
  if (word.bundle == kNone) {
    word.bundle = bundles_.size();
    Bundle& made = bundles_.emplace_back(Bundle{place, memory.word_bytes});
    if (!store)
      made.bits = (made.cell = &logic_.declare(Kind::Load, size_t{8} * memory.sram.port_bytes))->bits;
  }
  Bundle& bundle = bundles_[word.bundle];
  bundle.members.push_back({static_cast<uint32_t>(words_.size()), position, distance});
  bundle.low = std::min(bundle.low, distance);
  bundle.high = std::max<int32_t>(bundle.high, distance + memory.word_bytes);
  if (store) return make_store(bundle, word);
  join_load(bundle, word,
            bundle.members.size() == 1 ? word.predicate : words_[bundle.members[0].word].predicate, enable);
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
