// A kernel whose secrets are in shares. Each further share of an array or argument is one of its own, so the
// banks, the mover and the registers keep shares apart without knowing of them.
#pragma once

#include <memory>

#include "engine/masking/scheme.hpp"
#include "engine/masking/spread.hpp"

namespace pqdse::masking {

class MaskedKernel {
 public:
  // Throws InputError, with the line, for what cannot be masked.
  MaskedKernel(const Trace& plain, const Secrets& secrets, uint32_t order, bool allows_arithmetic);
  MaskedKernel(const MaskedKernel&) = delete;
  MaskedKernel& operator=(const MaskedKernel&) = delete;

  Scheme scheme;
  Trace trace;  // the code and its paths are unchanged, and know only the first shares
  std::unique_ptr<Analysis> analysis;

 private:
  void add_arrays(const Spread& spread, const Secrets& secrets);
  void add_windows(const Program& plain);
  void add_parameters(const Secrets& secrets);
};

}  // namespace pqdse::masking
