// From the schedule's slots to the host's SRAM: one port each, and the interconnect from those to its banks.
#pragma once

#include "engine/static/channel.hpp"

namespace pqdse::compiler {

// The driver lends two areas: a workspace for locals, and statics for tables and state. Each array starts a
// row.
struct SramPorts {
  std::vector<uint32_t> widths;  // by port, in bytes
  std::vector<uint32_t> places;  // by array: its offset in its area, or kNone
  uint32_t workspace_bytes = 0, static_bytes = 0;
};

// A port moves its bytes at any address, and has them in the next cycle. It waits while an earlier port still
// wants one of its banks, so the requests of a step take effect in program order. `stalls` must have all
// others.
SramPorts connect_sram(Module& module, const Memories& memories, View<Channel> channels, Stalls& stalls);

}  // namespace pqdse::compiler
