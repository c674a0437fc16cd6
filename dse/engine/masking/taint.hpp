// The bits of a kernel's unscheduled logic that a secret reaches.
#pragma once

#include "engine/masking/pass.hpp"

namespace pqdse::masking {

// Whether each output depends only on the same place in its operands, and on a select.
constexpr bool is_lanewise(Kind kind) {
  return kind == Kind::Wire || kind == Kind::Not || kind == Kind::And || kind == Kind::Or ||
         kind == Kind::Xor || kind == Kind::Mux || kind == Kind::Pick;
}

constexpr bool is_select(Kind kind, size_t operand) {
  return operand == 0 && (kind == Kind::Mux || kind == Kind::Pick);
}

// By bit. A variable, and a cell that is not lanewise, is secret as a whole.
std::vector<bool> secret_bits(const Scheme& scheme, const Liveness& live, const std::vector<Key>& homes,
                              const Lowered& lowered);

}  // namespace pqdse::masking
