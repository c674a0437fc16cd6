// A region hands on to the next before its last stages have ended, where those cannot affect the next one's
// first.
#pragma once

#include "engine/static/datapath.hpp"
#include "engine/static/schedule.hpp"

namespace pqdse::compiler {

// Sets the `overlap` of each schedule. No more than two regions ever run at once.
void overlap_regions(const Datapath& datapath, const Memories& memories, std::vector<Schedule>& schedules);

}  // namespace pqdse::compiler
