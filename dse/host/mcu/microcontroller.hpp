// A small core on SRAM that answers in one cycle. It interprets a program and counts its cycles in one pass.
//
// With no caches and no prediction, an instruction's time follows from it and its neighbour, so every
// instruction is timed. Each instruction set derives its core from this, in a folder of isa/.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "host/mcu/call_stack.hpp"
#include "host/mcu/code.hpp"
#include "host/mcu/ram.hpp"

namespace pqdse::host {

// After a system call `pc` is the next instruction. Otherwise it is the one that has not run.
enum class Stop : uint8_t { Paused, Breakpoint, SystemCall, UnknownInstruction, OutsideCode, Asleep };

class Microcontroller {
 public:
  explicit Microcontroller(Layout given)
      : layout(std::move(given)), ram(layout.has_system), calls(layout.top) {}
  Microcontroller(const Microcontroller&) = delete;
  Microcontroller& operator=(const Microcontroller&) = delete;
  virtual ~Microcontroller() = default;

  // Pauses at the first taken branch after that many instructions. Throws if the program provably never ends.
  Stop run(uint64_t instructions);

  // All the state besides `pc` and memory. The numbered registers come first.
  virtual std::span<uint32_t> registers() = 0;

  const Layout layout;
  Ram ram;
  CallStack calls;
  Clock clock;
  uint32_t pc = 0;
  // For each function that is watched: all the registers, as its first timed calls began.
  std::unordered_map<uint32_t, std::vector<std::vector<uint32_t>>> watched;

 protected:
  // Runs until a taken branch finds `clock.instructions` at or past `until`.
  virtual Stop execute(uint64_t until) = 0;
  // Null outside the code.
  virtual const Decoded* decoded(uint32_t address) = 0;

  enum class Link : uint8_t { None, Call, Computed };
  // Tells the call stack of a taken branch. `clock` must include that branch.
  void follow(Link link, const Decoded& destination, uint32_t address, uint32_t return_address,
              uint32_t stack);

 private:
  struct Exits {
    bool returns = false;
    bool may_end = false;
  };
  Exits exits_from(uint32_t start);
  bool has_no_way_out();
  Stop look_for_repetition();

  uint64_t pauses_ = 0;
};

}  // namespace pqdse::host
