// Each kind of cell, in gadgets. A gadget takes a cycle, so sums and comparisons are trees.
#pragma once

#include "engine/masking/gadgets.hpp"

namespace pqdse::masking {

// Of a cell that is no variable, request or register. Only the selects of a Pick must be public.
Word masked_operator(Gadgets& gadgets, const Cell& cell, std::vector<Word> operands);

}  // namespace pqdse::masking
