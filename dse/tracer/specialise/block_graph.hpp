// A block of LLVM's as the graph in which repeats are found.
#pragma once

#include <llvm/IR/BasicBlock.h>

#include "tracer/repeats/repeats.hpp"

namespace pqdse::tracer {

struct BlockGraph {
  explicit BlockGraph(llvm::BasicBlock& block);

  repeats::Graph graph;
  std::vector<llvm::Value*> values;  // by node
};

}  // namespace pqdse::tracer
