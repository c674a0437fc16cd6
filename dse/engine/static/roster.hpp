// When each cell and register of the pipelines is needed. It follows from the schedules alone.
#pragma once

#include "engine/logic/resources.hpp"
#include "engine/static/schedule.hpp"

namespace pqdse::compiler {

// Regions run one at a time, and a region's passes start an interval apart. So each region has a phase for
// each cycle of its interval, and one more for what it hands on. Cycles count from the start of a pass.
class Roster {
 public:
  // What follows is of this region.
  void begin(const Body& body, const Schedule& schedule);

  // A cell takes its operands while `stage` is set, and its result is read from cycle `first` to `last`.
  void work(uint32_t cell, Bit stage, int32_t first, int32_t last);

  // The register of a variable.
  void read(uint32_t cell, int32_t last);
  void write(uint32_t cell, Bit stage, BitView value, int32_t cycle);

  // Once the netlist is complete. It leaves out every cell that something else uses too, and `kept`.
  std::vector<Duty> duties(const Netlist& netlist, uint32_t kept) const;

  // The position of a phase's region among Lowered::bodies.
  size_t body_of(uint32_t phase) const;

 private:
  struct Span {
    const Body* body;
    uint32_t first;
    int32_t interval;
    bool repeats;
  };
  struct Access {
    uint32_t cell, body;
    int32_t cycle;
    Bit stage = 0;  // of a write
    BitView value = {};
  };

  std::vector<std::vector<uint32_t>> predecessors() const;
  void add_variable(View<Access> accesses, const std::vector<std::vector<uint32_t>>& before,
                    std::vector<Duty>& duties) const;

  std::vector<Span> spans_;  // like Lowered::bodies
  std::vector<Duty> work_;
  std::vector<Access> accesses_;
};

}  // namespace pqdse::compiler
