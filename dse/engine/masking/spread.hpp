// What a secret can reach, on any path. An array that may hold one is secret as a whole.
#pragma once

#include "engine/secrets/leaks.hpp"
#include "engine/static/analysis.hpp"

namespace pqdse::masking {

using namespace compiler;

class Spread {
 public:
  // Refuses a secret that steers the hardware, since no gadget hides that.
  Spread(const Analysis& analysis, const Secrets& secrets);

  bool is_secret(const Operand& operand) const;

  // The arrays that a Load or Store can reach.
  std::vector<uint32_t> reached_by(uint32_t index) const;

  // Whether any of them is secret.
  bool touches_secret(uint32_t index) const;

  const Analysis& analysis;
  const Code& code;
  std::vector<bool> values;     // by instruction
  std::vector<bool> arrays;     // by array
  std::vector<bool> arguments;  // by position
  bool result = false;

 private:
  bool step(uint32_t index);
  void check(uint32_t index) const;
};

}  // namespace pqdse::masking
