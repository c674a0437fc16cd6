// Neighbouring words of the host's SRAM that one pass loads, or stores, share a request.
//
// A load joins the first of its neighbours, and stores wait for the last. A port takes any byte address, so
// only their distances need be known.
#pragma once

#include <optional>

#include "engine/static/history.hpp"
#include "engine/static/storage.hpp"

namespace pqdse::compiler {

// A word that a pass loads or stores.
struct Word {
  Request request;
  Bit predicate;
  BitView value;
  uint32_t bundle = kNone;
  bool overwritten = false;
};

struct SramPlace {
  BitView array, offset;
  Bit wanted;     // the C makes the access, whether or not it is inside its array
  bool lent;      // its array is the driver's, whichever it is
  bool windowed;  // its array may have several windows
};

// Those of one region.
class Bundles {
 public:
  Bundles(Arithmetic& logic, const Code& code, const ControlFlow& flow, const std::vector<Word>& words)
      : logic_(logic), code_(code), flow_(flow), words_(words) {}

  // Gives the word that is about to follow `words` its bundle, and a load its value. It will have `position`
  // in its family's history.
  void add(Word& word, uint32_t position, const SramPlace& place, const Memory& memory,
           const History& history);

  // The request of its bundle, if that belongs at this word's place in the program.
  std::optional<Request> carried_by(uint32_t word) const;

 private:
  struct Member {
    uint32_t word, position;
    int32_t distance;  // bytes from the first member
  };

  struct Bundle {
    SramPlace place;  // of the first member, which runs whenever another does
    uint32_t word_bytes;
    std::vector<Member> members = {};
    int32_t low = 0, high = 0;  // the members' bytes, from the first's
    Cell* cell = nullptr;
    BitView bits = {};  // all that a load can give
    Bits enables = {};  // of a load's bytes
  };

  std::optional<int32_t> distance_to(const Bundle& bundle, const Word& word, const SramPlace& place,
                                     const Memory& memory) const;
  bool can_share(uint32_t node, uint32_t other) const;
  bool implies(Bit premise, Bit conclusion) const;
  bool can_precede(Bit bit, const Cell& load) const;
  bool can_wait(const Bundle& stores, const History& history) const;
  std::optional<Bit> enable_for(const Bundle& loads, const Word& word, const SramPlace& place,
                                const History& history) const;
  void join_load(Bundle& bundle, Word& word, Bit predicate, Bit enable);
  void make_store(Bundle& bundle, const Word& last);

  Arithmetic& logic_;
  const Code& code_;
  const ControlFlow& flow_;
  const std::vector<Word>& words_;
  std::vector<Bundle> bundles_;
  uint32_t last_store_ = 0;  // its cell
};

}  // namespace pqdse::compiler
