# The paper's SoC, as gem5 configures it. Times are in picoseconds.
host:
  clock_mhz: 2000
  power_mw: 6000            # the paper's figure
  waiting_power_mw: 6000    # while an accelerator works; the paper's host has no sleep state
  mapping_cycles: 40        # an estimate for the system call that maps an array that has moved
  core:                     # DerivO3CPU
    kind: out-of-order
    width: 8
    fetch_bytes: 32
    fetch_queue: 32
    reorder_entries: 192
    issue_entries: 64
    load_entries: 32
    store_entries: 32
    units:
      - {count: 6, runs: [alu]}
      - {count: 2, runs: [multiply, divide]}
      - {count: 4, runs: [simd, float_add, float_multiply, float_divide]}
      - {count: 4, runs: [load, store]}
    predictor: {local_entries: 2048, global_entries: 8192, target_sets: 256, return_stack: 16}
  # Cycles. Here a division is a loop of one-cycle steps, and gem5 gives all SSE arithmetic one cycle.
  latency: {alu: 1, multiply: 3, divide: 1, simd: 1, float_add: 1, float_multiply: 1, float_divide: 1,
            load: 1, store: 1}
  line_bytes: 64
  instruction_cache: {size: 32768, ways: 2, hit_cycles: 2, misses_in_flight: 16}
  data_cache: {size: 65536, ways: 2, hit_cycles: 2, misses_in_flight: 16}
  refresh_interval_ps: 7800000  # the DRAM's tREFI and tRFC
  refresh_ps: 260000

# Defaults of the parameters with these names.
defaults:
  cache_misses_in_flight: 16
  tlb_entries: 8
  bus_width: 8

offload:
  host_cycles: 200       # the system call, the wake-up and the host's miss on the completion flag
  completion_cycles: 3   # the accelerator writes that flag through its cache, besides the bus transaction
  # The block that a static design comes in:
  bus: axi               # AXI4-Lite for control and AXI4 for data; or obi for both
  address_bits: 48       # of its data port
  register_cycles: 2     # the driver's instructions for one register
  clearing_cycles: 32    # its loop that zeroises a workspace, for 32 words
  cache_lookahead: 4     # steps between a request to its cache and the use of the reply
  memory: dma            # the kind of memory that suits this SoC, which a static design has by default
  # For `memory: shared`, which here supposes that the host's data are in such an SRAM and not in DRAM:
  sram_banks: 8          # of 4-byte words. Consecutive words lie in consecutive banks
  sram_bank_bytes: 32768 # which decides the energy of an access

memory:
  bus_period_ps: 1000
  bus_request_cycles: 8     # front end 3, forwarding 4, snoop filter 1
  bus_response_cycles: 2
  # host_snoop_ps and host_cache_bytes are the hit time and size of the host's data cache, unless given.
  dram_frontend_ps: 10000   # DDR3-1600 from here on
  dram_backend_ps: 10000
  dram_burst_ps: 5000       # tBURST, for 64 bytes
  dram_column_ps: 13750     # tCL
  dram_activate_ps: 13750   # tRCD
  dram_precharge_ps: 13750  # tRP
  dram_row_bytes: 8192
  dram_banks: 16            # two ranks of eight
  dram_writes_held: 32      # the controller's low-water mark; held lines answer reads at once
  cache_hit_cycles: 1       # the accelerator's, from here on
  cache_targets_per_miss: 20
  request_queue_entries: 32
  tlb_miss_cycles: 10
  tlb_walks: 8
  dma_flush_ps: 12000       # for each line, rounded down to whole cycles
