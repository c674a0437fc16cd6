# lowRISC's Ibex in its `maxperf` configuration (RV32IMC, three stages), in the microcontroller of iot.yaml.
extends: ibex

host:
  core: {multiplier: single-cycle, branch_target_alu: true, writeback_stage: true}
  # The core alone in Nangate45, by `python benchmarks ibex_synthesis`. Asleep, its clock is stopped.
  area_um2: 33734
  power_mw: 8.35
  waiting_power_mw: 0.74

offload:
  host_cycles: 13           # as in ibex.yaml, less what runs while a store waits, and quicker branches
  clearing_cycles: 35
