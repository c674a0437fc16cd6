// A traced program's instructions, and what LLVM's static analyses say about their bits.
#pragma once

#include "engine/logic/bits.hpp"
#include "engine/trace/error.hpp"
#include "engine/trace/program.hpp"

namespace pqdse::logic {

inline constexpr uint32_t kPointerBits = 64;
// Under Code::follow_strays(): set once a pointer has gone beyond what its offset can hold.
inline constexpr uint32_t kLostBit = kPointerBits - 1;

// Replace the bits that are known by constants, and the copies of the sign by the sign.
Bits narrow(BitView bits, const Instruction& instruction);

// A pointer is its array's number above `pointer_bits` bits of offset. Offsets start from the middle of their
// range, so a pointer just outside its array still compares as it does in C.
class Code {
 public:
  explicit Code(const Program& program);

  // For a program whose pointers may go far from their arrays: no offset then wraps unnoticed.
  void follow_strays();

  Bits pointer(uint32_t array, uint64_t offset = 0) const;
  uint64_t offset_mask() const { return (uint64_t{1} << offset_bits) - 1; }

  uint32_t last_of(uint32_t block) const { return blocks[block].first + blocks[block].size - 1; }
  uint32_t function_of(uint32_t index) const { return blocks[instructions[index].block].function; }
  const std::vector<uint32_t>& targets(uint32_t block) const { return targets_[block]; }

  // Outermost first.
  std::vector<uint32_t> loops_around(uint32_t block) const;

  // Without the suffixes that LLVM's passes add.
  const char* name_of(uint32_t index) const { return names_[index].c_str(); }

  std::string place(uint32_t file, uint32_t line) const;

  // The compiler's own instructions have no line, so they take a neighbour's.
  const char* place_of(uint32_t index) const { return places_[index].c_str(); }

  [[noreturn]] void refuse(uint32_t index, const std::string& reason) const;

  const Program& program;
  const Function& top;
  const std::vector<Instruction>& instructions;
  const std::vector<Block>& blocks;
  const std::vector<Loop>& loops;
  const std::vector<Array>& arrays;
  uint32_t offset_bits;  // enough for any place in or near an array
  uint32_t pointer_bits;
  bool follows_strays = false;

 private:
  std::vector<std::vector<uint32_t>> targets_;
  std::vector<std::string> names_, places_;
};

const char* opcode_name(Opcode opcode);

}  // namespace pqdse::logic
