// A workload's time and energy with some of its kernels on accelerators, as pqdse.system.timeline has them.

import { sum } from "../collections.js";

export const calls = (timeline, kernel) => Object.hasOwn(timeline.overheads, kernel);
export const callCycles = (design, timeline) => design[timeline.columns.cycles];

// The calls of a kernel that those others leave on the host, and the cycles that go with them.
export function exchange(timeline, kernel, offloaded) {
  let [count, cycles] = [0, 0];
  for (const [chain, stackCalls, stackCycles] of timeline.stacks) {
    if (chain.find((each) => each === kernel || offloaded.includes(each)) !== kernel) continue;
    if (chain.at(-1) === kernel) count += stackCalls;
    cycles += stackCycles;
  }
  return { count, saved: cycles - count * timeline.overheads[kernel] };
}

// The kernels that call another.
export const callers = (timeline) => timeline.stacks.flatMap(([chain]) => chain.slice(0, -1));
export const isLate = (timeline, cycles) => cycles > (timeline.max_cycles ?? Infinity);

// With `optional`, software keeps a kernel whose accelerator would be slower.
function gains(timeline, designs, optional) {
  const attached = designs.filter((design) => calls(timeline, design.kernel));
  const offloaded = attached.map((design) => design.kernel);
  const njPerMwCycle = timeline.cycle_ns / 1000;
  let [working, waiting, energy] = [timeline.cycles, 0, 0];
  for (const design of attached) {
    const { count, saved } = exchange(timeline, design.kernel, offloaded);
    const cycles = callCycles(design, timeline);
    if (optional && count * cycles >= saved) continue;
    working -= saved;
    waiting += count * cycles;
    // A call's energy holds the leakage of its own time already.
    energy += count * Math.max(design[timeline.columns.energy] - design.leakage_mw * cycles * njPerMwCycle, 0);
  }
  const cycles = working + waiting;
  const leakage = sum(designs, (design) => design.leakage_mw) * cycles;
  energy += (timeline.power_mw * working + timeline.waiting_power_mw * waiting + leakage) * njPerMwCycle;
  const speedup = timeline.baseline_cycles / cycles;
  const edp_gain = (speedup * timeline.power_mw * timeline.baseline_cycles * njPerMwCycle) / energy;
  return { speedup, edp_gain, weight: timeline.weight, late: isLate(timeline, Math.round(cycles)) };
}

// A design must hold the largest arrays that any of the workloads gives it.
export const areaIn = (timelines, design) =>
  Math.max(design.area_um2, ...timelines.map(({ columns }) => design[columns.area] ?? 0));

// What these designs cost and gain together. For several workloads the gains are weighted geometric means.
export function setOf(designs, timelines) {
  const each = timelines.map((timeline) => gains(timeline, designs, timelines.length > 1));
  const weights = sum(each, ({ weight }) => weight);
  const mean = (key) =>
    each.length > 1 ? Math.exp(sum(each, (gain) => gain.weight * Math.log(gain[key])) / weights) : each[0]?.[key];
  return {
    designs,
    speedup: mean("speedup"),
    edp_gain: mean("edp_gain"),
    late: each.some(({ late }) => late),
    timed: timelines.every(({ max_cycles }) => max_cycles),
    area_um2: sum(designs, (design) => areaIn(timelines, design)),
    power_mw: sum(designs, (design) => design.power_mw),
  };
}
