// Loads and stores as requests for single words, less those that an earlier request makes needless.
#pragma once

#include <memory>
#include <optional>

#include "engine/static/bundles.hpp"
#include "engine/static/checks.hpp"

namespace pqdse::compiler {

// Those of one region, in program order.
class Requests {
 public:
  Requests(Arithmetic& logic, LinearForms& forms, const Analysis& analysis, const ControlFlow& flow,
           const Memories& memories)
      : logic_(logic),
        forms_(forms),
        analysis_(analysis),
        code_(analysis.code),
        flow_(flow),
        memories_(memories),
        arrays_(memories.size()),
        bundles_(logic, code_, flow, words_) {}

  // Of the `word`th word from the pointer.
  Bits word_index(uint32_t array, BitView pointer, uint32_t word);

  // A store if there are data; otherwise a load, whose word is returned. `request` lacks only its cell.
  // A register file has no banks.
  BitView access(Request request, BitView index, Bit predicate, BitView data, bool is_file);

  // All the words of an instruction, whichever of these arrays in the SRAM it reaches. `request` has the
  // address of the first.
  Choice access_sram(uint32_t instruction, Request request, View<Target> targets, BitView pointer,
                     Bit running, BitView data);

  std::vector<Request> kept() const;

  // Whether any request to it was volatile, or had an index that is not a constant.
  bool is_indexed_freely(uint32_t array) const { return arrays_[array] && arrays_[array]->indexed_freely; }

 private:
  struct ToArray {
    History history;
    std::vector<uint32_t> words = {};  // by position in the history
    bool indexed_freely = false;
  };

  ToArray& to_array(uint32_t array);
  std::optional<BitView> reuse(const Request& request, Bit predicate);
  BitView remember(const Word& word, bool is_constant_place);

  Arithmetic& logic_;
  LinearForms& forms_;
  const Analysis& analysis_;
  const Code& code_;
  const ControlFlow& flow_;
  const Memories& memories_;
  std::vector<std::unique_ptr<ToArray>> arrays_;
  std::vector<Word> words_;
  Bundles bundles_;
};

}  // namespace pqdse::compiler
