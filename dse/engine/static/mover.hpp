// The data mover of an export, cycle by cycle, for arrays that start on a line. Its parts have the names of
// the RTL's modules and signals, whose comments say why.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "engine/simulator.hpp"
#include "engine/static/data_port.hpp"

namespace pqdse {

inline constexpr uint32_t kMoverLineBytes = 64;
inline constexpr uint32_t kMoverBursts = 8;  // under way in each direction: enough to cover DRAM's latency

// The parameters of rtl/window.sv and rtl/steering.sv. Those of one array stand together.
struct MovedWindow {
  uint32_t array = 0;
  uint32_t group = 1;
  uint32_t certain = 0;
  uint32_t origin = 0;                // the word at which its pointer is
  uint32_t origin_parameter = kNone;  // the argument that gives it instead, in each call
  uint32_t before = 0, after = 0;     // words on each side of that
  bool fetches = false, descends = false, drains = false, flagged = false, early = false, spare_port = false;
  std::vector<uint32_t> follows = {};  // arrays whose line must have come before this one's leaves early
};

struct MoverPlan {
  std::vector<MovedWindow> windows;
  bool obi = false;
  uint32_t bus_bytes = 8;
  uint32_t beat_bytes = 8;
  BusTiming timing;
  bool in_order = false;  // a window that the core waits for does not go first
};

// A word that the core asks for.
struct BankRequest {
  uint32_t array, word, bank;
  bool store;
};

class Mover {
 public:
  // `totals` gains the mover's accesses to the banks.
  Mover(const MoverPlan& plan, const MemoryDesign& memory, const StartState& start, const Invocation& call,
        Outcome& totals);

  // The core starts a step with these words. Those of arrays that are not moved do not matter.
  void demand(std::span<const BankRequest> words);
  // One cycle of the core's work. False if the core must wait.
  bool tick();
  // The cycles from the core's last to the end of the call.
  Cycle finish();
  uint64_t pieces() const { return pieces_; }

 private:
  enum class Phase : uint8_t { Running, Settling, Draining, Done };

  // Words [begin, end) of one group.
  struct Piece {
    uint32_t begin = 0, end = 0;
  };

  // Its positions count from `first`, which is at the start of a line.
  struct Window : MovedWindow {
    ScratchpadShape shape;
    uint32_t first = 0, words = 0, line_shift = 0, beat_shift = 0;
    Cycle latency = 0;
    uint32_t low = 0, high = 0, index = 0, line = 0, unwiped = 0;
    bool opening = true, missed = false, starved = false, descending = false, returning = false;
    bool dirty = false, rewritten = false, filling = false;
    Piece at_banks;
    std::vector<bool> written;
    // Of this step, and this cycle.
    uint32_t least = kNone, beyond = 0;
    bool below = false, above = false, wants_read = false, wants_write = false;

    uint32_t stop() const { return descending ? low : returning || !fetches ? high : words; }
    uint32_t piece_end() const { return std::min((index | (group - 1)) + 1, stop()); }
    bool ends(uint32_t shift) const { return piece_end() == stop() || piece_end() % (1U << shift) == 0; }
    uint32_t line_below() const { return (low - 1) >> line_shift << line_shift; }
    void open(uint32_t from);
    DataPort::Burst claim();
  };

  struct Channel {
    DataPort::Burst burst;
    uint32_t window = 0;
  };

  void share_arrays();
  bool look(Window& window) const;
  bool collides(const Window& window) const;
  bool is_cleared(const Window& window) const;
  Window* choose(Channel& channel, bool reading);
  void move_data(bool& read_idle, bool& write_idle);
  void flow();
  void update(Window& window, bool quiet, bool turn) const;

  const MoverPlan& plan_;
  Outcome& totals_;
  DataPort port_;
  std::vector<Window> windows_;
  std::vector<uint32_t> window_of_;  // by array: its first
  std::span<const BankRequest> demand_;
  Phase phase_ = Phase::Running;
  Cycle now_ = 0;
  bool dormant_ = false;  // nothing changes until the core leaves a window
  uint64_t pieces_ = 0;

  Channel fetch_, drain_;
  std::deque<uint32_t> askers_;
  bool filling_ = false, walking_ = false;
  uint32_t unacknowledged_ = 0;
  DataPort::Beat at_banks_, leaving_, beat_;
};

}  // namespace pqdse
