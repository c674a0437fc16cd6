# A microcontroller: Arm's Cortex-M4 with its floating-point unit, on SRAM that answers in one cycle.
# paper.yaml explains the settings.
host:
  clock_mhz: 100
  power_mw: 10              # assumed, as is the next: its RTL is not public
  waiting_power_mw: 1       # asleep until the interrupt
  core: {kind: cortex-m4}

defaults:
  cache_misses_in_flight: 4
  tlb_entries: 8
  bus_width: 4

offload:
  host_cycles: 40           # the start register, and entering and leaving the interrupt
  completion_cycles: 3
  address_bits: 32
  memory: shared
  sram_banks: 8
  sram_bank_bytes: 32768
  register_cycles: 3        # an operation for the value, and a store
  clearing_cycles: 36       # 32 stores, a step, a comparison and a taken branch

memory:                     # the bus and the SRAM run on the host's clock; 1 ps stands for no time
  bus_request_cycles: 1
  bus_response_cycles: 1
  dram_frontend_ps: 1
  dram_backend_ps: 1
  dram_burst_ps: 1
  dram_activate_ps: 1
  dram_precharge_ps: 1
  dram_row_bytes: 8192
  dram_banks: 16
  dram_writes_held: 32
  cache_hit_cycles: 1       # the accelerator's, from here on
  cache_targets_per_miss: 20
  request_queue_entries: 32
  tlb_miss_cycles: 10
  tlb_walks: 8
  dma_flush_ps: 1           # the host has no cache to flush
