// When each cell and register of the pipelines is needed. It follows from the schedules alone.
#pragma once

#include "engine/logic/resources.hpp"
#include "engine/static/schedule.hpp"

namespace pqdse::compiler {

// A region's passes start an interval apart. So it has a phase for each cycle of its interval, one for what
// it hands on, and some for the cycles in which it overlaps with the next. Cycles count from the start of a
// pass.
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
  std::vector<Duty> duties(const Netlist& netlist, uint32_t kept);

  // The position of a phase's region among Lowered::bodies.
  size_t body_of(uint32_t phase) const;

 private:
  static constexpr int32_t kForever = INT32_MAX - 1;

  struct Span {
    const Body* body;
    int32_t interval, handover, overlap;
    bool repeats;
    uint32_t first;  // of its phases
    std::vector<uint32_t> predecessors = {};

    uint32_t window() const { return first + interval + 1; }
  };
  struct Entry {
    uint32_t cell, body;
    int32_t first, last;
    Bit stage = 0;  // 0 for a read
    BitView value = {};
  };

  void link();
  void add_work(const Entry& work);
  void add_variable(View<Entry> accesses);
  void add_kept(const Entry& kept);
  void add_ending(const Entry& entry);
  void add_beginning(const Entry& entry);

  std::vector<Span> spans_;  // like Lowered::bodies
  std::vector<Entry> work_, accesses_;
  std::vector<Duty> duties_;
};

}  // namespace pqdse::compiler
