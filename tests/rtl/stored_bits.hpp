// The variables that stored_bits.py has made public, as raw memory.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "verilated_syms.h"

struct Variable {
  std::string name;
  uint8_t* data;
  size_t words, word_bits, word_bytes;
};

// Those that the RTL stores may be written. Any other is only there to be watched.
inline std::vector<Variable> public_variables(VerilatedContext& context, bool stored = true) {
  std::vector<Variable> found;
  for (const auto& [path, scope] : *context.scopeNameMap()) {
    if (!scope->varsp()) continue;
    for (auto& [name, each] : *scope->varsp()) {
      if (each.isPublicRW() != stored) continue;
      found.push_back({std::string(path) + "." + name, static_cast<uint8_t*>(each.datap()),
                       each.totalSize() / each.entSize(), size_t(each.entBits()), each.entSize()});
    }
  }
  return found;
}

inline void print(const std::vector<Variable>& variables) {
  for (const Variable& each : variables) {
    printf("%s ", each.name.c_str());
    for (size_t at = 0; at < each.words * each.word_bytes; ++at) printf("%02x", each.data[at]);
    printf("\n");
  }
}
