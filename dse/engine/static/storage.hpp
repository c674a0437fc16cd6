// Where each array's words are kept.
#pragma once

#include "engine/design.hpp"
#include "engine/logic/arithmetic.hpp"
#include "engine/static/analysis.hpp"

namespace pqdse::compiler {

struct Location {
  Bits bank, row;
};

// What each call must say of a window, because other memory may lie inside its upper bound.
enum class Bounds : uint8_t { Known, Limit, FirstAndLimit };
Bounds bounds_of(const Program& program, uint32_t window);

// One array. An access wider than a word takes several.
struct Memory {
  std::string name;
  std::string symbol;  // its name in the RTL and the driver
  ArrayKind kind = ArrayKind::Argument;
  Storage storage = Storage::Scratchpad;
  uint32_t word_bytes = 1;
  uint32_t words = 1;
  uint32_t banks = 1;
  BankMap bank_map = BankMap::Cyclic;
  uint32_t ports = 1;    // of each bank, or of the cache or the SRAM, which all its arrays share
  uint32_t latency = 1;  // steps from a load to its word

  uint32_t windows = 0;
  Bounds bounds = Bounds::Known;
  bool internal = false;  // it keeps its words from call to call

  // In the SRAM, arrays that one access can choose between are a family, whose requests are ordered together.
  uint32_t family = 0;  // its first array
  bool alone = true;
  SramDesign sram = {};

  bool operator==(const Memory&) const = default;

  bool cached() const { return storage == Storage::Cache; }
  bool in_sram() const { return storage == Storage::Shared; }
  // Whether its requests leave the block, and so reach the caller's memory at once.
  bool outside() const { return cached() || in_sram(); }
  bool constant() const { return kind == ArrayKind::Constant; }
  // Whether the host reads and writes it.
  bool shared() const { return kind == ArrayKind::Argument || (kind == ArrayKind::Global && !internal); }
  uint32_t width() const { return 8 * word_bytes; }
  uint32_t rows() const { return (words + banks - 1) / banks; }

  // bank_of() is the same function, on numbers.
  Location locate(Arithmetic& logic, BitView word) const;
};

using Memories = std::vector<Memory>;  // by array

// What the host does not share is beside the datapath, unless it is put in the SRAM or is of a family there.
// No bank is left empty.
Memories plan_memories(const Analysis& analysis, const std::vector<Storage>& storage,
                       const MemoryDesign& design);

}  // namespace pqdse::compiler
