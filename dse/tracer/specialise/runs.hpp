// Bytes that are loaded or stored one after another, and could be moved at once.
#pragma once

#include "tracer/specialise/loops.hpp"
#include "tracer/specialise/origins.hpp"

namespace pqdse::tracer {

// Accesses of one block to neighbouring bytes, lowest address first. It crosses no word's end that is known.
using Run = std::vector<llvm::Instruction*>;

// Each has at least two bytes.
std::vector<Run> find_runs(llvm::BasicBlock& block, const Origins& origins, LoopAnalyses& code);

// Replaces it with one access, which assumes no alignment.
void merge_run(const Run& run, const llvm::DominatorTree& dominators);

// A loop whose iterations each move the next byte of some arrays, so that its copies would make runs.
struct ByteLoop {
  llvm::Loop* loop;
  // The access, and the low bits of its first offset.
  std::vector<std::pair<llvm::Instruction*, llvm::KnownBits>> streams;
  // Accesses such as `words[i >> 3]`, which a word's worth of copies all share.
  std::vector<llvm::Instruction*> shared;
};
std::optional<ByteLoop> as_byte_loop(llvm::Loop& loop, const Origins& origins, LoopAnalyses& code);

// Gives loops that put bytes into words at a cursor a copy for whole words. Returns the functions that
// changed.
std::set<llvm::Function*> copy_cursor_loops(llvm::Function& top, const Reserved& reserved);

}  // namespace pqdse::tracer
