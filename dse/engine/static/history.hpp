// Which earlier requests to an array may be to the same word as a new one.
#pragma once

#include "engine/logic/netlist.hpp"
#include "engine/static/addresses.hpp"
#include "engine/static/control.hpp"

namespace pqdse::compiler {

// A load or store of one word. In the host's SRAM it can carry others, and its operands are the array's
// number, the offset of the first byte, the data, and an enable for each byte.
struct Request {
  enum Operand : uint8_t { kPredicate, kBank, kRow, kData, kIndex };

  const Cell* cell = nullptr;
  uint32_t array = 0;
  bool store = false;
  Linear address;
  uint32_t node = 0;
  uint32_t position = 0;  // among the loads and stores of its block
  uint32_t skip = 0;      // bytes from the start of that access
  bool is_volatile = false;
  View<Request> riders = {};  // the other words that its cell moves

  void for_words(const auto& visit) const {
    visit(*this);
    for (const Request& rider : riders) visit(rider);
  }

  Bit predicate() const { return cell->operands[kPredicate][0]; }

  // kNone unless it is known at compile time.
  uint32_t bank() const { return is_constant(cell->operands[kBank]) ? least(cell->operands[kBank]) : kNone; }
};

// Requests by their position in a History. Only the words from its first member to its last are stored.
class RequestSet {
 public:
  static RequestSet below(size_t count);

  // In ascending order.
  void add(uint32_t position);

  // The highest member, or kNone.
  uint32_t last() const;

  void remove(const RequestSet& other);
  void keep(const RequestSet& other);
  // Removes the members of `other` that are not in `spared`.
  void remove_except(const RequestSet& other, const RequestSet& spared);
  // `other` must lie within its words.
  void unite(const RequestSet& other);
  void clear() { std::fill(words_.begin(), words_.end(), 0); }

 private:
  uint64_t word(size_t at) const { return at - first_ < words_.size() ? words_[at - first_] : 0; }

  size_t first_ = 0;
  SmallVector<uint64_t, 2> words_;
};

// How far a loop's independence is relied on. Only an order can be guarded, not a request that was left out.
enum class Trust : bool { Proofs, Claims };

inline bool is_independent(const Loop& loop, Trust trust) {
  return (loop.proved_independent || loop.independent) &&
         (loop.assumption == kNone || trust == Trust::Claims);
}

// The requests so far to one array, in one pass through a region.
class History {
 public:
  History(const Code& code, const ControlFlow& flow, Trust trust)
      : code_(&code), flow_(&flow), trust_(trust) {}

  void add(const Request& request);

  // The latest with the same address, or kNone.
  uint32_t last_to(Linear address) const { return having({kAddress, address}).last(); }
  uint32_t same_before(uint32_t position) const { return same_before_[position]; }

  // Those that may be to the same word.
  RequestSet overlapping(Linear address, uint32_t node) const;

  const RequestSet& stores() const { return stores_; }

 private:
  enum Aspect : uint8_t { kAddress, kTerms, kRun, kIteration };
  struct Trait {
    Aspect aspect;
    Linear value;

    bool operator==(const Trait&) const = default;
    uint64_t hash() const { return mix(mix(aspect, value.terms), value.offset); }
  };

  const RequestSet& having(Trait trait) const;
  void for_iterations(uint32_t node, const auto& visit) const;

  const Code* code_;
  const ControlFlow* flow_;
  Trust trust_;
  std::vector<uint32_t> same_before_;
  RequestSet stores_, none_;
  std::vector<std::pair<Trait, RequestSet>> traits_;
  HashIndex index_;
};

}  // namespace pqdse::compiler
