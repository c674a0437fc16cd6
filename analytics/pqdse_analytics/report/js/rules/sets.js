// The sets that a study of just the filtered designs would have, as pqdse.results.sets finds them.

import { groupBy } from "../collections.js";
import { facts, sets } from "../data.js";
import { Combiner } from "./combine.js";
import { beatsSoftware } from "./picks.js";
import { setOf } from "./timeline.js";

const timelinesOf = (workloads) => facts.timelines.filter(({ workload }) => workloads.includes(workload));

// Of each kernel, the designs that beat software in any of the workloads, or all if none does.
function pools(kernels, workloads) {
  return kernels.flatMap(({ ranked, gains }) => {
    const wins = (design) =>
      gains.some(({ workload, byDesign }) => workloads.includes(workload) && beatsSoftware(byDesign.get(design)));
    return ranked.some(wins) ? ranked.filter(wins) : ranked;
  });
}

function recombined(kernels, workloads, budget) {
  const combiner = (names) => new Combiner(timelinesOf(names), pools(kernels, names), budget);
  const named = (workload, found) => found.map((set) => ({ ...set, workload }));
  return [
    ...sets.filter(({ workload, designs }) => designs.length === 1 && workload !== facts.allWorkloads),
    ...workloads.flatMap((workload) => named(workload, combiner([workload]).combined())),
    ...(workloads.length > 1 ? named(facts.allWorkloads, combiner(workloads).shared()) : []),
  ];
}

// By workload. A run of format 1 has no timelines, so only the sets that it lists can be had.
export function setsWithin(kernels, workloads, limits, filtered) {
  const budget = {
    area: Math.min(limits.area, facts.budget.max_area ?? Infinity),
    power: Math.min(limits.power, facts.budget.max_power ?? Infinity),
  };
  const recombining = filtered && facts.timelines.length > 0;
  const wanted =
    recombining || workloads.length === facts.workloads.length ? [...workloads, facts.allWorkloads] : workloads;
  const ranked = new Set(kernels.flatMap((kernel) => kernel.ranked));
  const allowed = ({ workload, area_um2, power_mw, designs }) =>
    wanted.includes(workload) &&
    area_um2 <= budget.area &&
    power_mw <= budget.power &&
    designs.every((design) => ranked.has(design));
  return groupBy((recombining ? recombined(kernels, workloads, budget) : sets).filter(allowed), (set) => set.workload);
}

// The best of the sets that the study's budget for area does not allow.
export function overBudget({ kernels, workloads }) {
  if (!facts.budget.max_area) return [];
  const budget = { area: Infinity, power: facts.budget.max_power ?? Infinity };
  const combiner = new Combiner(timelinesOf(workloads), pools(kernels, workloads), budget);
  return combiner.shared().filter(({ area_um2 }) => area_um2 > facts.budget.max_area);
}

export const isDataflow = (design) => design.schedule === "dataflow";
export const twinOf = (design) => facts.buildable.find((twin) => twin.stands_for === design.point_id);

// The set with each dataflow design replaced by its nearest buildable one, if the run has them all.
export function asBuilt(designs, workloads) {
  const built = designs.map((design) => (isDataflow(design) ? twinOf(design) : design));
  return designs.some(isDataflow) && built.every((design) => design) ? setOf(built, timelinesOf(workloads)) : undefined;
}
