// Cells that take turns, merged into resources with multiplexers before them.
#pragma once

#include <cmath>

#include "engine/logic/gates.hpp"
#include "engine/logic/liveness.hpp"
#include "engine/logic/module.hpp"

namespace pqdse::logic {

// A time at which a cell is needed. Phases number the cycles of a design so that no two are ever the same
// cycle.
struct Duty {
  uint32_t cell;
  uint32_t first, end;  // the phases in which its result is read, or a register's must be kept
  Bit select = 0;       // set in the cycle in which it takes its operands; 0 if it only keeps what it has
  BitView value = {};   // what a register then takes, if it has several sources
};

enum class Fill : uint8_t { Anything, Zeros, Sign };

// The operands that a resource takes while one of the selects is set.
struct Way {
  SmallVector<Bit, 2> selects;
  SmallVector<BitView, 3> operands;  // by slot; an empty one is zero
  size_t width;                      // of the result. Lanes above it cannot matter
};

// A register's only slot is its next value.
struct Resource {
  Kind kind;
  SmallVector<uint32_t, 4> cells;
  BitView bits;  // they stand for the same lanes of all its cells
  std::vector<Way> ways = {};
  SmallVector<BitView, 3> slots = {};  // for each lane, the bit that all ways give it, or kMixed
  SmallVector<Bit, 4> negative = {};   // by slot
  SmallVector<uint64_t, 2> phases = {};
  double area_um2 = 0;  // without its multiplexers

  bool is_like(const Resource& other) const {
    return kind == other.kind && (kind != Kind::Mul || negative == other.negative);
  }
  bool takes_turns_with(const Resource& other) const;
};

// The host's slot for each of the guest's. Those past its last are new.
using Slots = SmallVector<uint32_t, 16>;

// How one resource would join another.
struct Fit {
  Slots slots;
  uint32_t switched = 0;    // lanes that get another source
  double overhead_um2 = 0;  // their multiplexers
};

class Resources {
 public:
  static constexpr Bit kMixed = UINT32_MAX;

  // Only cells with duties become resources, and those must be all the times at which they are needed.
  Resources(Module& module, const Liveness& live, const Gates& gates, View<Duty> duties);

  // The resource that a cell is part of, or null.
  Resource* of(uint32_t cell) { return numbers_[cell] == kNoResource ? nullptr : &all[numbers_[cell]]; }

  // Equal for bits that have become one.
  Bit same(Bit bit) const { return bit == kMixed ? bit : same_[bit]; }

  // Whether both bits are the same lane of their resources.
  bool are_aligned(Bit a, Bit b) const { return lanes_[a] == lanes_[b]; }

  Slots match(const Resource& host, const Resource& guest) const;

  // It stops counting once the overhead is over `most_um2`.
  Fit fit(const Resource& host, const Resource& guest, double most_um2 = INFINITY);

  // The area and the delay of the cell that would serve both.
  std::pair<double, double> price(const Resource& host, const Resource& guest, const Fit& fit,
                                  uint32_t fan_out);

  // Leaves the guest without cells.
  void merge(Resource& host, Resource& guest, const Fit& fit, double area_um2);

  // Adds the cell of a resource that has several, and before it its multiplexers. Returns its id.
  uint32_t build(const Resource& resource, Bit advance, const Origin& origin);

  // Once all are built: makes every cell and output use them. The cells that they replace are then dead.
  void rewire();
  Bit rewired(Bit bit) const { return bit < built_.size() ? built_[same_[bit]] : bit; }

  const double input_um2;     // of a multiplexer, with its share of the buffers for the selects
  std::vector<Resource> all;  // in the order of their first cells

 private:
  static constexpr uint32_t kNoResource = UINT32_MAX;

  void add_duty(Resource& resource, const Duty& duty);
  void widen(Bits& lanes, BitView more, Fill fill) const;
  bool is_same(BitView a, BitView b) const;
  bool has_source_of(const Resource& host, size_t slot, const Resource& guest, size_t guests) const;
  SmallVector<BitView, 16> slots_for(const Resource& host, const Resource& guest, const Fit& fit);
  Bits choose(const Resource& resource, View<const Way*> ways);

  Module& module_;
  const Liveness& live_;
  const Gates& gates_;
  std::vector<uint32_t> numbers_;                 // by cell
  std::vector<Bit> same_, built_;                 // by bit
  std::vector<uint32_t> lanes_;                   // by bit
  std::vector<std::pair<uint32_t, Bit>> paired_;  // by bit: the last fit that paired it, and with what
  uint32_t fits_ = 0;
  std::vector<Bits> widened_;  // the latest of slots_for()
  Arena arena_;
};

}  // namespace pqdse::logic
