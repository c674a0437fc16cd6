// Finds equal items among those that its owner stores and numbers.
#pragma once

#include <bit>

#include "engine/logic/view.hpp"

namespace pqdse::logic {

inline uint64_t mix(uint64_t hash, uint64_t value) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return (std::rotl(hash, 23) ^ value) * kGoldenRatio;
}

inline uint64_t mix(uint64_t hash, View<uint32_t> values) {
  const auto pair_at = [&](size_t at) { return values[at] | uint64_t{values[at + 1]} << 32; };
  size_t at = values.size() % 4;
  for (const uint32_t value : values.first(at)) hash = mix(hash, value);
  // Two chains, since each product waits for the one before it.
  uint64_t other = values.size();
  for (; at < values.size(); at += 4) {
    hash = mix(hash, pair_at(at));
    other = mix(other, pair_at(at + 2));
  }
  return mix(hash, other);
}

class HashIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit HashIndex(size_t expected = 8) : slots_(std::bit_ceil(2 * expected + 2), Slot{}) {}

  // The number of the item for which `matches(number)` holds, or kAbsent.
  uint32_t find(uint64_t hash, const auto& matches) const { return slots_[probe(hash, matches)].item; }

  // Likewise, but a new item gets the number `fresh`.
  uint32_t find_or_add(uint64_t hash, uint32_t fresh, const auto& matches) {
    Slot& slot = slots_[probe(hash, matches)];
    if (slot.item != kAbsent) return slot.item;
    slot = {static_cast<uint32_t>(hash >> 32), fresh};
    if (2 * ++count_ > slots_.size()) grow();
    return fresh;
  }

 private:
  struct Slot {
    uint32_t tag = 0;
    uint32_t item = kAbsent;
  };

  size_t home(uint32_t tag) const { return tag * uint64_t{slots_.size()} >> 32; }

  size_t probe(uint64_t hash, const auto& matches) const {
    const uint32_t tag = hash >> 32;
    size_t at = home(tag);
    while (slots_[at].item != kAbsent && !(slots_[at].tag == tag && matches(slots_[at].item)))
      at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  [[gnu::noinline]] void grow() {
    const std::vector<Slot> old(slots_.begin(), slots_.end());
    slots_.clear();
    slots_.resize(4 * old.size());
    for (const Slot slot : old) {
      if (slot.item != kAbsent)
        slots_[probe(uint64_t{slot.tag} << 32, [](uint32_t) { return false; })] = slot;
    }
  }

  SmallVector<Slot, 128> slots_;
  size_t count_ = 0;
};

}  // namespace pqdse::logic
