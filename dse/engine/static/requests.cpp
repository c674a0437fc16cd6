#include "engine/static/requests.hpp"

namespace pqdse::compiler {
namespace {

Bits initial_word(const Array& array, const Memory& memory, uint64_t index) {
  Bits word;
  for (const uint8_t byte : View<uint8_t>(array.contents).slice(index * memory.word_bytes, memory.word_bytes))
    word.append(constant(byte, 8));
  word.resize(memory.width());
  return word;
}

}  // namespace

Bits Requests::word_index(uint32_t array, BitView pointer, uint32_t word) {
  const Memory& memory = memories_[array];
  const size_t size = address_bits(memory.words);
  const BitView first = pointer.slice(address_bits(memory.word_bytes), size);
  return word ? logic_.sum({{first}, {constant(word, size)}}, size) : Bits(first);
}

Requests::ToArray& Requests::to_array(uint32_t array) {
  if (!arrays_[array]) arrays_[array] = std::make_unique<ToArray>(ToArray{{code_, flow_, Trust::Proofs}});
  return *arrays_[array];
}

// The word of a load that need not be made. A store marks those that it makes needless.
std::optional<BitView> Requests::reuse(const Request& request, Bit predicate) {
  const ToArray& array = to_array(request.array);
  const History& history = array.history;
  uint32_t same = history.last_to(request.address);
  if (same == kNone || request.is_volatile) return {};
  // Only a load stands between two stores, and only a store between a load and its source.
  RequestSet barriers = history.overlapping(request.address, request.node);
  request.store ? barriers.remove(history.stores()) : barriers.keep(history.stores());
  const uint32_t barrier = barriers.last();
  for (; same != kNone && (barrier == kNone || barrier <= same); same = history.same_before(same)) {
    Word& earlier = words_[array.words[same]];
    if (earlier.request.is_volatile) break;
    if (request.store && earlier.request.store && (predicate == 1 || predicate == earlier.predicate)) {
      earlier.overwritten = true;
    } else if (!request.store && (earlier.predicate == 1 || earlier.predicate == predicate)) {
      return earlier.value;
    }
  }
  return {};
}

BitView Requests::remember(const Word& word, bool is_constant_place) {
  ToArray& array = to_array(word.request.array);
  array.history.add(word.request);
  array.words.push_back(words_.size());
  array.indexed_freely |= word.request.is_volatile || !is_constant_place;
  return words_.emplace_back(word).value;
}

BitView Requests::access(Request request, BitView index, Bit predicate, BitView data, bool is_file) {
  const Memory& memory = memories_[request.array];
  if (memory.constant() && is_constant(index))
    return logic_.keep(initial_word(code_.arrays[request.array], memory, least(index)));
  if (const auto known = reuse(request, predicate)) return *known;
  const Location location = is_file ? Location{{}, index} : memory.locate(logic_, index);
  Cell& cell = request.store ? logic_.declare(Kind::Store, 1) : logic_.declare(Kind::Load, memory.width());
  logic_.connect(
      cell, {BitView(&predicate, 1), location.bank, location.row, data, memory.shared() ? index : BitView()});
  request.cell = &cell;
  return remember({request, predicate, request.store ? cell.operands[Request::kData] : cell.bits},
                  is_constant(index));
}

Choice Requests::access_sram(uint32_t instruction, Request request, View<Target> targets, BitView pointer,
                             Bit running, BitView data) {
  const Memory& memory = memories_[targets[0].array];
  const Pointees& reached = analysis_.reached_by(instruction);
  Bits chosen, happens;
  uint32_t longest = targets[0].array;
  bool checked = false, lent = true, windowed = false;
  for (const Target& target : targets) {
    chosen.push_back(target.chosen);
    happens.push_back(target.predicate);
    checked |= target.predicate != logic_.all({running, target.chosen});
    lent &= !memories_[target.array].shared();
    windowed |= memories_[target.array].windows > 1;
    if (memories_[target.array].words > memories_[longest].words) longest = target.array;
  }
  const Bit is_here = targets.size() == reached.arrays.size() && !reached.null ? 1 : logic_.any(chosen);
  const size_t number_bits = std::bit_width(memories_.size());
  SramPlace place{logic_.keep(targets.size() == 1 ? constant(targets[0].array + 1, number_bits)
                                                  : Bits(pointer.slice(code_.pointer_bits, number_bits))),
                  {},
                  logic_.all({running, is_here}),
                  lent,
                  windowed};
  const Bit predicate = checked ? logic_.any(happens) : place.wanted;
  request.array = memory.family;
  if (!memory.alone)
    request.address = forms_.combine({{request.address, 1}, {forms_.unknown(place.array), 1}});
  const Linear first = request.address;
  Bits loaded;
  for (uint32_t word = 0; word < code_.instructions[instruction].width / memory.width(); ++word) {
    const Bits index = word_index(longest, pointer, word);
    request.skip = word * memory.word_bytes;
    request.address.offset = (first.offset + request.skip) & code_.offset_mask();
    if (targets.size() == 1 && memory.constant() && is_constant(index)) {
      loaded.append(initial_word(code_.arrays[longest], memory, least(index)));
    } else if (const auto known = reuse(request, predicate)) {
      loaded.append(*known);
    } else {
      place.offset = logic_.keep(shifted(index, address_bits(memory.word_bytes), code_.offset_bits));
      Word made{request, predicate, logic_.keep(data.slice(word * memory.width(), memory.width()))};
      const ToArray& array = to_array(request.array);
      bundles_.add(made, array.words.size(), place, memory, array.history);
      loaded.append(remember(made, is_constant(index)));
    }
  }
  return {is_here, logic_.keep(resize(loaded, code_.instructions[instruction].width))};
}

std::vector<Request> Requests::kept() const {
  std::vector<Request> kept;
  for (uint32_t at = 0; at < words_.size(); ++at) {
    if (const Word& word = words_[at]; word.bundle != kNone) {
      if (const auto carrier = bundles_.carried_by(at)) kept.push_back(*carrier);
    } else if (!word.overwritten) {
      kept.push_back(word.request);
    }
  }
  return kept;
}

}  // namespace pqdse::compiler
