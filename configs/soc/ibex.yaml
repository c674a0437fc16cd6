# lowRISC's Ibex in its `small` configuration (RV32IMC, two stages), in the microcontroller of iot.yaml.
extends: iot

host:
  core: {kind: ibex, multiplier: fast, branch_target_alu: false, writeback_stage: false}
  # The core alone in Nangate45, by `python benchmarks ibex_synthesis`. Asleep, its clock is stopped.
  area_um2: 29063
  power_mw: 7.19
  waiting_power_mw: 0.62

offload:
  bus: obi
  # The core wakes from `wfi` and enters no handler. This is 2 cycles for that, 15 for the driver's fences, jumps,
  # constants and tests of the status, and 1 for a jump whose target straddles two words.
  host_cycles: 18
  clearing_cycles: 68       # 32 stores of two cycles, a step and a taken branch
