// An array's banks at a simulated core's ports, by the rules of rtl/ram.sv.
#pragma once

#include <span>

#include "engine/leakage/circuit.hpp"

namespace pqdse::leakage {

class Banks {
 public:
  Banks(Circuit& circuit, const Memory& memory);

  // Its bits.
  std::span<Slice> word(uint32_t index) { return {&contents_[places_[index] * width_], width_}; }

  // Before the clock's edge they take the requests, and after it they give the replies.
  void serve(Counter& toggles);
  void reply(Counter& toggles);

  // The replies become 0.
  void clear();

 private:
  struct BankPort {
    size_t first_word;
    uint32_t enable, write;  // nets
    std::vector<uint32_t> address, wdata, rdata;
    std::vector<Slice> reply = {};
    bool has_read = false;  // in this cycle, in any lane
  };

  void for_rows(const BankPort& port, Slice lanes, const auto& visit);

  Circuit& circuit_;
  size_t width_, rows_;
  std::vector<size_t> places_;  // by index: its word in contents_
  std::vector<Slice> contents_;
  std::vector<BankPort> ports_;
};

}  // namespace pqdse::leakage
