// A secret variable: its shares side by side in one register.
//
// A loop would spend one cycle in its last gadgets' registers and another in its variables. So at first order
// a variable's bit that a gadget makes is kept as that gadget's registers, and each reader ends the gadget.
#pragma once

#include "engine/masking/gadgets.hpp"

namespace pqdse::masking {

enum class Keeping : uint8_t {
  Shares,
  Gadget,
  FedBack,  // a gadget whose registers reach its own inputs
};

class MaskedVariable {
 public:
  // `keeping` is by bit.
  MaskedVariable(Gadgets& gadgets, Name name, std::vector<Keeping> keeping);

  // All of the register's bits for this value. Pending products stay in it if `keeps_products`.
  Bits stored(Word value, bool keeps_products);

  Cell* cell;
  Word value;

 private:
  // Each is as wide as the variable in each share. Liveness drops the bits that no gadget needs.
  enum Field : uint8_t { kOwn, kBlinded, kFactor, kSecondOwn, kFields };

  size_t place(Field field, uint32_t share, size_t at) const {
    return (field * gadgets_->shares + share) * keeping_.size() + at;
  }

  Gadgets* gadgets_;
  std::vector<Keeping> keeping_;
};

}  // namespace pqdse::masking
