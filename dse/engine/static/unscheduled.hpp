// A kernel's logic before it is scheduled: lowered until nothing more is learnt, less its dead parts.
#pragma once

#include <memory>

#include "engine/logic/liveness.hpp"
#include "engine/static/lowering.hpp"

namespace pqdse::compiler {

// It does not depend on a memory's ports, or on how its words reach it.
class UnscheduledLogic {
 public:
  UnscheduledLogic(const Analysis& analysis, const ControlFlow& flow, const Memories& memories,
                   uint32_t rows);

  const Lowered& operator*() const { return *lowered_; }
  const Lowered* operator->() const { return lowered_.get(); }

  // The variable whose register this one uses: usually its own.
  Key home(Key key) const { return homes_[key]; }

  Liveness live;
  // By body: what each counter, as an unknown value, gains in each pass.
  std::vector<std::vector<Multiple>> steps;

 private:
  void share_registers(bool has_calls);
  Bits roots() const;
  void drop_dead_parts();

  std::unique_ptr<Lowered> lowered_;
  std::vector<Key> homes_;
};

}  // namespace pqdse::compiler
