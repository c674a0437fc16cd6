// Turn each region into logic without branches: a function from variables to variables, with requests.
//
// Blocks are run on symbolic values. Each edge carries a predicate and the values that are live on it, and
// multiplexers choose between them where edges meet. What is live between regions is a variable.
#pragma once

#include <map>
#include <set>

#include "engine/static/checks.hpp"
#include "engine/static/history.hpp"
#include "engine/static/storage.hpp"
#include "engine/static/values.hpp"

namespace pqdse::compiler {

// An instruction; after those the function's result; whether a flattened nest's pass resumes its inner loop;
// and each word of the arrays that registers could hold.
using Key = uint32_t;

inline constexpr uint32_t kFinish = kNone;  // the region after a return

// What one lowering finds out for the next.
struct Knowledge {
  std::vector<bool> in_registers;                      // by array: a local whose every index is a constant
  std::map<std::pair<Key, uint32_t>, Bit> fixed_bits;  // by position: bits of variables that never change
  std::map<uint32_t, std::set<uint32_t>> files = {};   // by register file: the regions that need no port

  bool operator==(const Knowledge&) const = default;
};

// See register_files.hpp.
struct RegisterFile {
  uint32_t array;
  Key first, end;  // of its words

  bool holds(Key key) const { return first <= key && key < end; }
};

struct Binding {
  Key key;
  const Value* value;
};

struct Write {
  Key key;
  BitView bits;
  const Value* before;           // as the region reads it, if it does
  std::optional<uint64_t> step;  // what a counter gains in each pass
};

struct Exit {
  uint32_t region;
  Bit predicate;
};

// The logic of a region.
struct Body {
  uint32_t region = 0;
  std::vector<Binding> reads = {};
  std::vector<Write> writes = {};
  std::vector<Key> outlives = {};  // the variables that are live after it
  std::vector<Request> requests = {};
  std::vector<Exit> exits = {};
  std::vector<Failure> failures = {};                     // one for each assumption that a pass can break
  std::vector<std::pair<uint32_t, uint32_t>> edges = {};  // between nodes: those that can be taken
  std::vector<uint32_t> operations = {};                  // an instruction, once for each copy that varies
  std::vector<uint32_t> indexed_freely = {};              // arrays

  // The predicate for another pass, if there can be one.
  std::optional<Bit> again() const {
    for (const Exit& exit : exits) {
      if (exit.region == region) return exit.predicate;
    }
    return {};
  }
};

struct Lowered {
  Lowered(const Code& code, uint32_t rows)
      : logic(rows), forms(code.offset_bits), result(code.instructions.size()) {}

  Arithmetic logic;
  LinearForms forms;
  std::vector<Body> bodies;          // of the regions that can be reached, in order
  std::vector<Cell*> variables;      // by key; null if there is none
  std::vector<Cell*> arguments;      // by position; null if nothing reads it
  std::vector<bool> indexed_freely;  // by array
  std::vector<uint32_t> families;    // by array: the one that its requests name
  std::vector<RegisterFile> files;
  Key result, resuming = result + 1;

  bool is_file(uint32_t array) const { return std::ranges::count(files, array, &RegisterFile::array); }
  bool is_in_file(Key key) const {
    return std::ranges::any_of(files, [&](const RegisterFile& file) { return file.holds(key); });
  }
};

bool fits_registers(const Memory& memory);

void lower(const Analysis& analysis, const ControlFlow& flow, const Memories& memories,
           const Knowledge& known, Lowered& lowered);

}  // namespace pqdse::compiler
