// Pointers that the caller keeps in its own memory, where they are addresses of the host.
#pragma once

#include <llvm/Analysis/ValueTracking.h>

#include "tracer/ir/stages.hpp"

namespace pqdse::tracer {

// A place in the caller's memory that holds a pointer.
struct Field {
  llvm::Value* base;
  int64_t offset = 0;

  Field(llvm::Value* address, const llvm::DataLayout& layout) {
    base = llvm::GetPointerBaseWithConstantOffset(address, offset, layout);
  }
  bool operator==(const Field&) const = default;
};

bool moves_pointer_at(llvm::Instruction& access, const Field& field);

// Whether the function may make it point into another object.
bool is_redirected(llvm::Function& function, const Field& field);

// The hardware keeps its own pointer, from `first` on, and moves the caller's by as much as that one.
void follow_field(llvm::Function& function, const Field& field, llvm::Value* first);

// The one global or parameter that the field points into whenever the kernel writes or reads it; or null.
llvm::Value* find_anchor(const Kernel& kernel, const Field& field);

// The hardware converts between its pointers into `anchor` and the host's, given the host's `address` of it.
void anchor_field(llvm::Function& function, const Field& field, llvm::Value* anchor, llvm::Value* address);

}  // namespace pqdse::tracer
