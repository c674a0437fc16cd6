// What holds for a kernel at every design point: which values are live, and where its pointers lead.
#pragma once

#include <optional>

#include "engine/logic/program_view.hpp"
#include "engine/static/calls.hpp"

namespace pqdse::masking {
struct Scheme;
}

namespace pqdse::compiler {

using namespace logic;

inline constexpr uint32_t kRegisterBits = 64;

// What a value can point to.
struct Pointees {
  std::vector<uint32_t> arrays;  // ascending; none for an integer
  bool null = false;             // or any other constant
  bool anywhere = false;
  bool strays = false;                 // it may be far outside its array
  uint64_t low_bits = 0;               // its offset is a multiple of the lowest bit that is set here
  std::vector<uint32_t> windows = {};  // ascending: those of the program's that it may come from

  bool operator==(const Pointees&) const = default;
  void add(const Pointees& other);
};

class Analysis {
 public:
  // The program must outlive this.
  explicit Analysis(const Program& program);

  // Refuse what has no static schedule.
  void check() const;

  // Of the signed offset that each call gives for a pointer parameter.
  uint32_t offset_bits_of(uint32_t position) const {
    return has_window_[position] ? code.offset_bits : code.pointer_bits;
  }

  // Of a Load or Store.
  const Pointees& reached_by(uint32_t index) const { return reached_[index]; }

  Calls calls;
  Code code;
  const std::vector<Parameter>& parameters;
  std::vector<std::optional<uint64_t>> fixed_offsets;  // by parameter: such a pointer needs no register
  std::vector<Pointees> pointees;                      // by instruction
  std::vector<uint32_t> access_grain;  // by array: divides each access's size and offset; 0 if it has none
  std::vector<bool> stored;            // by array
  std::vector<std::string> symbols;    // by array: its name in the RTL and the driver
  // By block: the values from other blocks that it or a later one needs, ascending. A callee's blocks do not
  // list what is live across its calls.
  std::vector<std::vector<uint32_t>> live_in;
  std::vector<std::vector<uint32_t>> phis;  // by block
  std::vector<uint32_t> uses;  // by instruction: the operations that use it. A phi stands for its own users
  const masking::Scheme* masked = nullptr;  // if its secrets are in shares

 private:
  Pointees sources(const Operand& operand) const;
  std::vector<uint32_t> windows_behind(uint32_t array, uint32_t parameter) const;
  void step(Pointees& pointer, const Instruction& address) const;
  void find_pointees();
  bool can_see_strays() const;
  void find_accesses();
  void find_live_values();
  void count_uses();

  std::vector<bool> has_window_;  // by parameter
  std::vector<Pointees> reached_;
};

}  // namespace pqdse::compiler
