// Word-level cells joined by bit-level wiring.
#pragma once

#include <string>

#include "engine/logic/arena.hpp"
#include "engine/logic/bits.hpp"
#include "engine/logic/hash_index.hpp"

namespace pqdse::logic {

enum class Kind : uint8_t {
  Input,
  Wire,  // (value): a name, used before its value exists
  Not,
  And,
  Or,
  Xor,
  Mux,   // (select, yes, no)
  Pick,  // (selects, values...): at most one select is set; zero if none is
  Sum,   // (terms...), modulo the width
  Mul,   // (a, b), unsigned unless `negative` is set
  Equal,
  Less,      // unsigned
  Register,  // (enable, next, reset): a synchronous reset to zero
  // These exist only until a kernel is scheduled.
  Variable,  // (values...): everything that is ever assigned to it
  Load,      // (predicate, bank, row, nothing, word index)
  Store,     // (predicate, bank, row, data, word index)
  Fence,     // (value): a wire whose users are in a later cycle, so that no glitch passes
  Random,    // (what it waits for...): fresh in every cycle. Its name's number is its pair of shares
};

// Its parts are joined only when RTL is printed. They must outlive the netlist: see Netlist::keep_text().
struct Name {
  static constexpr uint32_t kUnnumbered = UINT32_MAX;

  Name(const char* stem = "t", const char* suffix = "", uint32_t number = kUnnumbered)
      : stem(stem), suffix(suffix), number(number) {}
  std::string text() const;

  const char* stem;
  const char* suffix;
  uint32_t number;
};

// What a cell is for: its name in the RTL, its part of the design, and its line of C.
struct Origin {
  Name name;
  uint32_t section = 0;
  const char* place = "";
};

struct Cell {
  uint32_t id = 0;
  Kind kind = Kind::Input;
  BitView bits;
  Operands operands;
  BitView
      negative;  // Sum: 1 for each term that is subtracted. Mul: one 1 if the operands' top bits are signs
  Origin origin;
  uint32_t askers = 0;  // how often it was asked for, if equal ones are made once
};

// Equal cells are made once. Cells, and the views that it returns, last as long as it does.
class Netlist {
 public:
  Netlist();

  // Before anything is added.
  void reserve(size_t cells, size_t bits);

  // A cell unlike any other. Its operands may be connected later.
  Cell& declare(Kind kind, size_t width) { return declare(kind, width, origin.name); }
  Cell& declare(Kind kind, size_t width, Name name);
  void connect(Cell& cell, Operands operands);

  BitView add(Kind kind, Operands operands, size_t width, BitView negative = {});

  // Share nothing with the cells made so far.
  void forget() { made_ = HashIndex(); }

  // Name the cells that are made next.
  void name(Name name) { origin.name = name; }

  template <class T>
  View<T> keep(View<T> items) {
    return arena_.keep(items);
  }
  const char* keep_text(std::string_view text) { return arena_.keep_text(text); }

  // Cell 0 holds the two constants.
  const Cell& cell(uint32_t id) const { return *cells_[id]; }
  Cell& edit(uint32_t id) { return *cells_[id]; }
  uint32_t driver(Bit bit) const { return drivers_[bit]; }
  View<uint32_t> drivers() const { return drivers_; }
  size_t cell_count() const { return cells_.size(); }
  size_t bit_count() const { return bit_count_; }

  Origin origin;

 private:
  Arena arena_;
  std::vector<Cell*> cells_;
  std::vector<uint32_t> drivers_;  // by bit
  size_t bit_count_ = 0;
  HashIndex made_;
};

}  // namespace pqdse::logic
