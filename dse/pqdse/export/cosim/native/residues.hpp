// What a design that is masked modulo q asks of its inputs, and allows of its outputs.
#pragma once

#include <cstring>

#include "call.hpp"

namespace pqdse::cosim {

// With the sign of the word, if the design's words have one.
inline int64_t remainder_of(uint64_t word, unsigned bits) {
  const unsigned spare = 64 - bits;
  if (pqdse_plan.is_signed) return (static_cast<int64_t>(word << spare) >> spare) % pqdse_plan.modulus;
  return static_cast<int64_t>((word << spare >> spare) % pqdse_plan.modulus);
}

// Every word becomes smaller than q in size, and not negative if `least`.
inline void reduce_words(std::span<uint8_t> bytes, unsigned word_bytes, bool least) {
  for (size_t at = 0; at + word_bytes <= bytes.size(); at += word_bytes) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], word_bytes);
    int64_t rest = remainder_of(word, 8 * word_bytes);
    if (least && rest < 0) rest += pqdse_plan.modulus;
    std::memcpy(&bytes[at], &rest, word_bytes);
  }
}

inline void keep_below_modulus(Call& call) {
  if (!pqdse_plan.modulus) return;
  for (size_t at = 0; at < windows().size(); at++) {
    if (windows()[at].used) reduce_words(call.contents[at], windows()[at].word, false);
  }
  for (size_t at = 0; at < arguments().size(); at++) {
    const unsigned bits = arguments()[at].bits;
    if (arguments()[at].role == PQDSE_SCALAR)
      call.values[at] = remainder_of(call.values[at], bits) & (UINT64_MAX >> (64 - bits));
  }
}

}  // namespace pqdse::cosim
