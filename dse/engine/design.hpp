// A design point, in two halves: many memories share one datapath.
#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <vector>

#include "engine/cost/price.hpp"

namespace pqdse {

using Cycle = uint32_t;
using Picoseconds = int64_t;
inline constexpr Cycle kNever = UINT32_MAX;

enum class Storage : uint8_t { Cache, Scratchpad, Dma, Registers, Shared };
enum class BankMap : uint8_t { Cyclic, Block, Xor };

// Where an array's lines are when a call begins.
enum class Residence : uint8_t { HostCache, Dram, Accelerator };

struct LoopDesign {
  static constexpr int32_t kFlatten = 0;         // its branches vanish
  static constexpr int32_t kUnconstrained = -1;  // its branches stay, but nothing waits for them
  int32_t unroll = 1;
  bool pipelined = false;
};

struct DatapathDesign {
  std::vector<LoopDesign> loops;
  std::vector<Storage> storage;  // by array
  bool pipelining = false;       // of every loop
  double clock_ns = 10;
  std::vector<OperatorPrice> prices;  // by instruction
  OperatorPrice reduced_product;      // under free_index_arithmetic
  RegisterPrice register_bit;

  Picoseconds period() const { return std::llround(clock_ns * 1000); }
};

struct ScratchpadShape {
  uint32_t bytes = 0;
  uint32_t word_bytes = 4;
  uint32_t banks = 1;
  BankMap map = BankMap::Cyclic;

  auto operator<=>(const ScratchpadShape&) const = default;
};

// The host's SRAM, and an accelerator's ports to it. Consecutive words lie in consecutive banks.
struct SramDesign {
  static constexpr uint32_t kWordBytes = 4;

  uint32_t ports = 1;
  uint32_t port_bytes = kWordBytes;
  uint32_t banks = 2;
  uint32_t address_bits = 32;

  uint32_t row_bytes() const { return banks * kWordBytes; }
  auto operator<=>(const SramDesign&) const = default;
};

struct MemoryDesign {
  uint32_t cache_ports = 1;
  uint32_t cache_size = 2048;
  uint32_t cache_assoc = 4;
  uint32_t cache_line = 64;
  uint32_t misses_in_flight = 16;
  uint32_t tlb_entries = 8;
  uint32_t bus_width = 8;
  uint32_t cache_lookahead = 1;  // steps by which a static schedule asks ahead
  uint32_t scratchpad_ports = 1;
  std::vector<ScratchpadShape> scratchpads;  // by array
  SramDesign sram;

  auto operator<=>(const MemoryDesign&) const = default;
};

struct StartState {
  std::vector<Residence> arrays;
  bool tlb_warm = false;
  std::vector<uint32_t> skews = {};  // by array, if any: bytes from the start of a row of the SRAM
};

// The parts of the SoC that a design point does not change. configs/soc/paper.yaml explains each.
// clang-format off
#define PQDSE_SOC_FIELDS(X)                                                                         \
  X(bus_period_ps) X(bus_request_cycles) X(bus_response_cycles) X(host_snoop_ps) X(host_cache_bytes) \
  X(dram_frontend_ps) X(dram_backend_ps) X(dram_burst_ps) X(dram_column_ps) X(dram_activate_ps)      \
  X(dram_precharge_ps) X(dram_row_bytes) X(dram_banks) X(dram_writes_held) X(cache_hit_cycles)       \
  X(cache_targets_per_miss) X(request_queue_entries) X(tlb_miss_cycles) X(tlb_walks)                 \
  X(dma_flush_ps)

struct Soc {
#define PQDSE_FIELD(name) int64_t name = 1;
  PQDSE_SOC_FIELDS(PQDSE_FIELD)
#undef PQDSE_FIELD
};
// clang-format on

}  // namespace pqdse
