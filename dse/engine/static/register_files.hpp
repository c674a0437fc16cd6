// A small array that some regions take whole, such as a sponge's state, and that others index freely.
//
// Its words are variables. A region whose indices are all constants uses them directly, and any other goes
// through a port, as to a memory. A loop that is handed the words then runs on those very registers.
#pragma once

#include "engine/static/lowering.hpp"

namespace pqdse::logic {
class Liveness;
}

namespace pqdse::compiler {

// Adds the arrays that are worth it: most of their words are loaded straight into variables by one region,
// and stored straight from variables by one.
void find_register_files(const Memories& memories, const Lowered& lowered, Knowledge& known);

// Gives a variable that is a copy of a word that word's register, if the two are never needed together. Drops
// the writes that then change nothing.
void run_in_place(Lowered& lowered, const Liveness& live, std::vector<Key>& homes);

}  // namespace pqdse::compiler
