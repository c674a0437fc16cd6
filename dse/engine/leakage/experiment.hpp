// The fixed-against-random test: one call of a core with its banks, many times over. Half of the runs have
// the given secrets and half have random ones, and all get fresh shares and a fresh seed.
#pragma once

#include <map>

#include "engine/secrets/leaks.hpp"
#include "engine/static/design.hpp"

namespace pqdse::leakage {

struct Experiment {
  std::vector<std::vector<uint8_t>> contents;  // by array of the kernel, as the call finds them
  std::vector<uint64_t> arguments;
  Secrets secrets;
  uint64_t traces = 0;
  uint64_t seed = 1;
  uint64_t cycle_limit = 0;   // a run that random secrets make longer is cut short
  uint32_t order = 1;         // the highest moment that is compared
  bool is_random = true;      // or else every mask and the generator's seed is 0
  bool is_witnessed = false;  // see Findings::witness
};

// One cycle of the first run, from the reset on, so that another simulator can repeat it.
struct Moment {
  std::map<std::string, std::string> inputs;  // in binary
  uint32_t register_toggles, gate_toggles;    // in the core, since the cycle before
};

struct Findings {
  uint64_t traces = 0;
  // By order and cycle: t of the toggles of registers and stored words, and of those with all other nets.
  std::vector<std::vector<double>> registers, nets;
  // Of the first run, which has the given secrets.
  uint64_t cycles = 0;
  std::vector<std::vector<uint64_t>> words;  // by array, shares too: what its banks hold afterwards
  std::vector<uint64_t> result;              // by share
  std::vector<Moment> witness;
};

// All of the design's arrays must be in banks.
Findings run_experiment(const compiler::Design& design, const Experiment& experiment);

}  // namespace pqdse::leakage
