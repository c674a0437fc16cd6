// One bit in each of many runs, so that one instruction simulates a gate in all of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pqdse::leakage {

inline constexpr size_t kLanes = 512;

struct alignas(kLanes / 8) Slice {
  using Words = uint64_t __attribute__((vector_size(kLanes / 8)));
  static constexpr size_t kWords = kLanes / 64;

  static Slice all(bool bit) { return bit ? ~Slice() : Slice(); }

  Slice operator~() const { return {~words}; }
  Slice operator&(const Slice& other) const { return {words & other.words}; }
  Slice operator|(const Slice& other) const { return {words | other.words}; }
  Slice operator^(const Slice& other) const { return {words ^ other.words}; }
  Slice choose(const Slice& yes, const Slice& no) const { return no ^ (*this & (yes ^ no)); }

  bool any() const {
    uint64_t found = 0;
    for (size_t at = 0; at < kWords; ++at) found |= words[at];
    return found != 0;
  }
  bool at(size_t lane) const { return words[lane / 64] >> lane % 64 & 1; }
  void flip(size_t lane, bool bit) { words[lane / 64] ^= uint64_t{bit} << lane % 64; }

  Words words = {};
};

// Leaves the sum in `sum`, and returns the carry.
inline Slice full_adder(Slice& sum, const Slice& a, const Slice& b) {
  const Slice differ = a ^ b, carry = differ.choose(sum, a);
  sum = sum ^ differ;
  return carry;
}

// Counts the set bits of each lane, with about one full adder for each slice.
class Counter {
 public:
  void add(const Slice& bits) {
    waiting_[size_++] = bits;
    if (size_ == waiting_.size()) flush();
  }

  // It starts again from zero.
  std::array<uint32_t, kLanes> take() {
    flush();
    std::array<uint32_t, kLanes> counts{};
    for (size_t place = 0; place < digits_.size(); ++place) {
      if (!digits_[place].any()) continue;
      for (size_t word = 0; word < Slice::kWords; ++word) {
        const uint64_t bits = digits_[place].words[word];
        for (size_t lane = 0; lane < 64; ++lane) counts[64 * word + lane] |= (bits >> lane & 1) << place;
      }
    }
    digits_ = {};
    return counts;
  }

 private:
  void flush() {
    for (Slice& digit : digits_) {
      if (size_ % 2) waiting_[size_++] = {};
      size_ /= 2;
      for (size_t at = 0; at < size_; ++at)
        waiting_[at] = full_adder(digit, waiting_[2 * at], waiting_[2 * at + 1]);
    }
    size_ = 0;
  }

  std::array<Slice, 256> waiting_;
  std::array<Slice, 28> digits_;
  size_t size_ = 0;
};

}  // namespace pqdse::leakage
