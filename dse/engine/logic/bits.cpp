#include "engine/logic/bits.hpp"

#include "engine/logic/hash_index.hpp"

namespace pqdse::logic {
namespace {

Bits counting(size_t count) {
  Bits numbers(count, 0);
  for (size_t at = 0; at < count; ++at) numbers[at] = at;
  return numbers;
}

// Or would, if rotated.
bool ascends(BitView bits, BitView lanes) {
  size_t descents = 0;
  for (size_t at = 0; at < lanes.size() && descents < 2; ++at)
    descents += bits[at ? lanes[at - 1] : lanes.back()] >= bits[lanes[at]];
  return descents < 2;
}

}  // namespace

Bits constant(uint64_t value, size_t width) {
  Bits bits(width, 0);
  for (size_t at = 0; at < width && value; ++at, value >>= 1) bits[at] = value & 1;
  return bits;
}

uint64_t least(BitView bits) {
  uint64_t value = 0;
  for (size_t at = 0; at < std::min<size_t>(bits.size(), 64); ++at) value |= uint64_t{bits[at] == 1} << at;
  return value;
}

Bits resize(BitView bits, size_t width, bool is_signed) {
  Bits result(bits.first(width));
  result.resize(width, is_signed && !bits.empty() ? bits.back() : 0);
  return result;
}

Bits shifted(BitView bits, size_t places, size_t width) {
  Bits result(std::min(places, width), 0);
  result.append(bits.first(width - result.size()));
  result.resize(width);
  return result;
}

Bits joined(BitView low, BitView high) {
  Bits result(low);
  result.append(high);
  return result;
}

Bits merge_equal_lanes(Operands inputs, Bits& lanes) {
  Bits places = counting(lanes.size());
  // A cell's outputs ascend, so most words need no table.
  if (std::any_of(inputs.begin(), inputs.end(), [&](BitView input) { return ascends(input, lanes); }))
    return places;
  HashIndex index(lanes.size());
  uint32_t kept = 0;
  for (size_t at = 0; at < places.size(); ++at) {
    const uint32_t lane = lanes[at];
    uint64_t hash = 0;
    for (const BitView input : inputs) hash = mix(hash, input[lane]);
    places[at] = index.find_or_add(hash, kept, [&](uint32_t other) {
      return std::all_of(inputs.begin(), inputs.end(),
                         [&](BitView input) { return input[lane] == input[lanes[other]]; });
    });
    if (places[at] == kept) lanes[kept++] = lane;
  }
  lanes.resize(kept);
  return places;
}

Bits distinct(BitView bits) {
  constexpr size_t kFasterThanHashing = 8;
  Bits result;
  if (bits.size() <= kFasterThanHashing) {
    for (const Bit bit : bits) {
      if (!result.contains(bit)) result.push_back(bit);
    }
    return result;
  }
  result = counting(bits.size());
  merge_equal_lanes({bits}, result);
  for (Bit& lane : result) lane = bits[lane];
  return result;
}

}  // namespace pqdse::logic
