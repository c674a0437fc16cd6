// Calls as jumps, so that a callee is built once, as regions of the one controller.
//
// A callee's parameters and its return address become phis of its entry. A call jumps there, and the return
// is a switch on that address. There is no recursion, so what is live across a call simply stays in its
// register.
#pragma once

#include <memory>

#include "engine/trace/program.hpp"

namespace pqdse::compiler {

class Calls {
 public:
  // The program must outlive this. Each of its calls is the last thing before an unconditional branch, and
  // only the instruction after that branch uses the result.
  explicit Calls(const Program& program);

  // Instructions keep their numbers, and the new phis come after them.
  const Program& linked() const { return linked_ ? *linked_ : program_; }

  // The function that a block calls, or kNone; and the block at which it goes on afterwards.
  uint32_t callee(uint32_t block) const { return sites_[block].callee; }
  uint32_t continuation(uint32_t block) const { return sites_[block].continuation; }

  // Whether it is a callee's way back.
  bool returns(uint32_t block) const { return sites_[block].returns; }

  // The functions, each after all its callers.
  std::vector<uint32_t> order;

 private:
  struct Site {
    uint32_t callee = kNone;
    uint32_t continuation = kNone;
    bool returns = false;
  };

  void visit(uint32_t function, std::vector<bool>& seen);
  Operand receive(uint32_t function, const std::string& name, const std::vector<Operand>& incoming);
  void link(uint32_t function, const std::vector<uint32_t>& calls);

  const Program& program_;
  std::unique_ptr<Program> linked_;  // null if there are no calls
  std::vector<Site> sites_;          // by block
};

}  // namespace pqdse::compiler
