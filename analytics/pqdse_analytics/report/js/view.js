// The part of the run that passes the filters.

import { least, present } from "./collections.js";
import { facts, hasResults, kernels, sweptParameters } from "./data.js";
import { setsWithin } from "./rules/sets.js";
import { LIMITS, readLimit } from "./wording.js";

const admits = (chosen, value) => !chosen.size || chosen.has(value);

// Each filter that is set, in words.
export function describeFilters(filters) {
  const listed = (name, labels) => labels.length > 0 && `${name} ${labels.join(", ")}`;
  const limit = ([key, { unit, units }]) => {
    const { value } = readLimit(key, filters[key]);
    return value < Infinity && `${key} up to ${Number((value / units[""]).toPrecision(6))} ${unit}`;
  };
  return present([
    listed("workload", [...filters.workloads]),
    listed("kernel", [...filters.kernels]),
    sweptParameters.map(({ name, values, labels }) =>
      listed(
        name,
        labels.filter((_, i) => filters.values.get(name).has(values[i])),
      ),
    ),
    Object.entries(LIMITS).map(limit),
    filters.constantTime && "constant time",
  ]);
}

// A kernel's `rows` have the chosen parameters, and its `designs` have results within the limits too. Designs
// whose data arrive for nothing compete only with their like: the others are `comparable`, and those of them
// within the limits are `ranked`. It is `undecided` if the page lacks designs that could win.
function narrowKernel(kernel, gains, narrowed, withinLimits) {
  const rows = kernel.rows.filter((point) => narrowed.every(([name, chosen]) => chosen.has(point[name])));
  const simulated = rows.filter(hasResults);
  const fewest = least(simulated, (design) => design.free_data)?.free_data;
  const comparable = simulated.filter((design) => design.free_data === fewest);
  return {
    ...kernel,
    gains,
    rows,
    simulated,
    comparable,
    designs: simulated.filter(withinLimits),
    ranked: comparable.filter(withinLimits),
  };
}

export function applyFilters(filters) {
  const limits = { area: readLimit("area", filters.area).value, power: readLimit("power", filters.power).value };
  const withinLimits = (design) =>
    design.area_um2 <= limits.area &&
    design.power_mw <= limits.power &&
    (!(filters.constantTime || facts.budget.constant_time) || design.constant_time);
  const narrowed = [...filters.values].filter(([, chosen]) => chosen.size);
  const filtered = describeFilters(filters).length > 0;
  // What prunes a design is no larger and, if that one is, constant-time. Other filters can part the two.
  const undoesPruning = limits.power < Infinity || narrowed.some(([name]) => !facts.prunedWithin.includes(name));
  // A thinned page has the fronts of cold calls, which a limit on area only cuts short.
  const leavesFronts = undoesPruning || narrowed.length > 0 || filters.constantTime;
  const lacksRivals = ({ rows, gains }) =>
    (undoesPruning && rows.some((row) => row.outcome === "pruned: dominated" && !hasResults(row))) ||
    (facts.shown < facts.total && (gains.length ? filtered : leavesFronts));
  const shown = [...kernels.values()].flatMap((kernel) => {
    const gains = kernel.gains.filter(({ workload }) => admits(filters.workloads, workload));
    if (!admits(filters.kernels, kernel.name) || (filters.workloads.size && !gains.length)) return [];
    const within = narrowKernel(kernel, gains, narrowed, withinLimits);
    return [{ ...within, undecided: lacksRivals(within) }];
  });
  const workloads = facts.workloads.filter((name) => admits(filters.workloads, name));
  return {
    kernels: shown,
    workloads,
    passing: new Set(shown.flatMap((kernel) => kernel.designs)),
    sets: setsWithin(shown, workloads, limits, filtered),
    filtered,
    limited: filters.constantTime || limits.area < Infinity || limits.power < Infinity,
  };
}

// How many of the run's points these stand for.
export const weightOf = (rows) => Math.round(rows.reduce((total, row) => total + row.weight, 0));
