// Which of a kernel's data are split into shares, and how. It holds for every design point of one order.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/trace/boundary.hpp"

namespace pqdse::masking {

inline constexpr uint32_t kMaxShares = 3;

// Where the C leaves its results, among the numbers that are equal modulo q.
enum class Residues : uint8_t { Least, Centred, Unreduced };

struct Modulus {
  uint64_t value = 0;      // 0 if shares are joined by XOR; otherwise their sum is taken modulo this
  bool is_signed = false;  // the arrays' words are
  Residues residues = Residues::Least;
};

struct Scheme {
  uint32_t shares = 2;
  Modulus modulus;
  // By array and by parameter of the kernel: where each share is, from itself on. Empty if it is public.
  std::vector<std::vector<uint32_t>> arrays, arguments;
  std::vector<uint32_t> first_shares;  // by array, the further shares too: the kernel's own
  std::vector<Span> inputs;            // by array: the bytes that the caller must split
  // By array: a secret whose length the driver cannot know. It may come whole, so its words are masked
  // afresh.
  std::vector<bool> refreshed;
  bool result = false;
  uint32_t seed = kNone;  // the parameter that fills the generator
};

}  // namespace pqdse::masking
