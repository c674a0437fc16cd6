// Keeps apart in a schedule the requests that would meet in a bank of the host's SRAM.
//
// It is only a guess, so it decides speed and never results: arrays start a row, and those whose addresses
// advance alike are walked in step.
#pragma once

#include "engine/static/dependences.hpp"

namespace pqdse::compiler {

class BankForecast {
 public:
  BankForecast(const RegionGraph& graph, const Memories& memories);

  bool empty() const { return streams_.empty(); }
  void clear() { cycles_.clear(); }

  // A cycle from this one on with a free port, and soon after it one without a conflict. Any other request
  // keeps its cycle.
  int32_t place(uint32_t request, int32_t cycle, int32_t interval);

 private:
  struct Stream {
    int64_t offset = 0, bytes = 0, stride = 0;  // no bytes if it is not to the SRAM
    int32_t time = 0;
  };

  bool meet(const Stream& one, const Stream& other, int64_t passes_ahead) const;

  SramDesign sram_;
  std::vector<Stream> streams_;                   // like Body::requests
  std::vector<SmallVector<uint32_t, 4>> cycles_;  // the requests of each cycle of an interval
};

}  // namespace pqdse::compiler
