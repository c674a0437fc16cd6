// The run, as page.py put it into the page.

import { groupBy, least } from "./collections.js";
import { unpack } from "./unpack.js";

export const facts = JSON.parse(document.getElementById("facts").textContent);
const tables = await unpack(document.getElementById("tables").textContent);

export const points = tables.points;
export const hasResults = (point) => point.status === "simulated";
export const isPruned = (point) => point.outcome.startsWith("pruned");

function linkSets({ sets, members }) {
  let next = 0;
  return sets.map(({ workload, speedup, edp_gain, area_um2, power_mw, size, late, timed }) => {
    const designs = members.slice(next, next + size).map((member) => points[member.point]);
    next += size;
    return {
      workload,
      speedup,
      edp_gain,
      designs,
      late,
      timed,
      area_um2: area_um2 ?? designs[0].area_um2,
      power_mw: power_mw ?? designs[0].power_mw,
    };
  });
}

export const sets = linkSets(tables);

function describeKernel(name, index, rows, alone) {
  const swept = facts.parameters.filter((parameter) => facts.swept[index].includes(parameter.name));
  // For each workload, what each design gains there alone. The workload that gains most comes first.
  const gains = [...groupBy(alone, (set) => set.workload)]
    .map(([workload, list]) => ({
      workload,
      byDesign: new Map(list.map((set) => [set.designs[0], set])),
      best: list.reduce((best, set) => Math.max(best, set.edp_gain), 0),
      breakEven: facts.breakEven.find((line) => line.kernel === name && line.workload === workload)?.break_even_ns,
    }))
    .sort((a, b) => b.best - a.best);
  // A climb's designs are told by where they differ from its first.
  const start = Object.hasOwn(facts.loopPlaces, name) ? least(rows, ({ row }) => row) : undefined;
  return { name, rows, swept, gains, start };
}

function describeKernels() {
  const rows = groupBy(points, (point) => point.kernel);
  const single = sets.filter((set) => set.designs.length === 1 && set.workload !== facts.allWorkloads);
  const alone = groupBy(single, (set) => set.designs[0].kernel);
  return new Map(
    facts.kernels.map((name, index) => [name, describeKernel(name, index, rows.get(name), alone.get(name) ?? [])]),
  );
}

export const kernels = describeKernels();
export const sweptParameters = facts.parameters.filter(({ name }) => facts.swept.some((names) => names.includes(name)));
