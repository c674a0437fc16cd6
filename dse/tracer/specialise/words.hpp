// A memory has one width, so a local array gains from wide accesses only once all its accesses are of words.
#pragma once

#include "tracer/specialise/origins.hpp"

namespace pqdse::tracer {

// An access to a local, or one that is planned.
struct Transfer {
  unsigned bytes;
  llvm::KnownBits low_bits;  // of its offset
  bool stores;
};

// The most words that it can touch.
unsigned words_touched(const Transfer& transfer, unsigned word_bytes);

// Whether it is whole words, and so needs no rewriting.
bool fits_words(const Transfer& transfer, unsigned word_bytes);

// Rewrites loads and stores as those of whole words. A store to part of one reads it first.
class WordFitter {
 public:
  explicit WordFitter(const Origins& origins) : origins_(origins) {}

  // False for an address that comes from a parameter which may point inside a word.
  bool can_fit(llvm::Value* address, unsigned word_bytes) const;
  void fit(llvm::Instruction& access, const Transfer& transfer, unsigned word_bytes);

 private:
  struct Split {
    llvm::Value *base, *offset;  // the base is at the start of a word
  };
  bool starts_a_word(const llvm::Value* address, unsigned word_bytes) const;
  Split split(llvm::Value* address, unsigned word_bytes);

  const Origins& origins_;
  std::map<llvm::Value*, Split> splits_;
};

}  // namespace pqdse::tracer
