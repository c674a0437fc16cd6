// A static design: the kernel lowered, scheduled and built, until its longest path meets the clock.
#pragma once

#include <mutex>

#include "engine/static/core.hpp"

namespace pqdse {
struct StaticPlan;
}

namespace pqdse::compiler {

// For the error of estimated delays, and for the set-up time of the memories.
inline constexpr double kClockMargin = 0.1;

// All that the logic of a static design depends on.
struct Shape {
  std::vector<uint32_t> unroll;  // by loop
  bool pipelining = false;
  double clock_ns = 10;
  Memories memories;
  uint32_t operators = 0;  // the most of each large kind that work in one cycle; 0 for any number

  bool operator==(const Shape&) const = default;
};

// Makes the designs of one kernel in one cell library. Threads may share it.
class Compiler {
 public:
  // Both must outlive it, and its designs.
  Compiler(const Analysis& analysis, const Gates& gates, double sram_access_ns)
      : analysis(analysis), gates(gates), sram_access_ns(sram_access_ns) {}

  // One that was made lately, if it serves.
  std::shared_ptr<const Datapath> datapath(const Shape& shape, const Nestings& nestings, uint32_t rows) const;

  const Analysis& analysis;
  const Gates& gates;
  double sram_access_ns;

 private:
  mutable std::mutex mutex_;
  mutable std::vector<std::shared_ptr<const Datapath>> recent_;  // the newest last
};

// An energy is that of one cycle in which all of it works.
struct DesignCosts {
  std::vector<Cost> regions;  // like Lowered::bodies
  Cost rest;                  // the clock, the controller and the memories' ports, which work in every cycle
};

class Design {
 public:
  // Throws InputError if there is no such design.
  Design(const Compiler& compiler, Shape shape);
  Design(const Design&) = delete;
  Design& operator=(const Design&) = delete;

  DesignCosts costs(bool clears) const;

  // Like Lowered::bodies: what a pass takes besides, in cells that work more than once.
  std::vector<double> reuse_energies_pj() const;

  // Of the region that is `number` among Lowered::bodies.
  Bottleneck bottleneck(size_t number) const;

  // What a replay needs of it.
  StaticPlan plan() const;

  const Compiler& compiler;
  const Shape shape;
  std::shared_ptr<const Datapath> datapath;
  std::vector<Schedule> schedules;  // like Lowered::bodies
  std::unique_ptr<Core> core;
  double critical_path_ns = 0;

 private:
  bool build(Nestings& nestings);
  bool keeps_nestings(Nestings& nestings, const std::vector<Schedule>& tried, uint32_t rows) const;
  void share(const PortPools& pools, uint32_t rows, double room);
  void check_crossbars() const;
  [[noreturn]] void refuse_clock() const;

  Delays delays_;
};

}  // namespace pqdse::compiler
