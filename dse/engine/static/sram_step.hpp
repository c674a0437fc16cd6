// How many cycles the host's SRAM takes over the requests of one step. sram_ports.cpp has the arbiter itself.
#pragma once

#include <array>
#include <bit>

#include "engine/simulator.hpp"

namespace pqdse {

class SramStep {
 public:
  static constexpr uint32_t kMaxPorts = 8;

  // `bytes` has a bit for each byte from the address on. The number of banks is a power of two, at most 64.
  void add(uint32_t port, uint32_t array, bool store, uint32_t address, uint32_t bytes, uint32_t banks) {
    constexpr uint32_t kWord = SramDesign::kWordBytes;
    uint32_t word = address / kWord;
    for (uint64_t left = uint64_t{bytes} << address % kWord; left; left >>= kWord, ++word) {
      if (left % (1U << kWord)) banks_.at(port) |= uint64_t{1} << (word & (banks - 1));
    }
    arrays_[port] = array;
    pending_ |= 1U << port;
    stores_ |= uint32_t{store} << port;
  }

  // A port waits while an earlier one still wants any of its banks. Leaves the step empty.
  Cycle serve(Outcome& totals) {
    Cycle rounds = 0;
    for (; pending_; ++rounds) {
      uint64_t claimed = 0;
      for (uint32_t left = pending_; left; left &= left - 1) {
        const int port = std::countr_zero(left);
        const uint64_t wanted = banks_[port];
        if (!(wanted & claimed)) {
          (stores_ >> port & 1 ? totals.writes : totals.reads)[arrays_[port]] += std::popcount(wanted);
          banks_[port] = 0;
          pending_ &= ~(1U << port);
        }
        claimed |= wanted;
      }
    }
    stores_ = 0;
    return rounds;
  }

 private:
  std::array<uint64_t, kMaxPorts> banks_ = {};  // by port
  std::array<uint32_t, kMaxPorts> arrays_ = {};
  uint32_t pending_ = 0, stores_ = 0;  // a bit for each port
};

}  // namespace pqdse
