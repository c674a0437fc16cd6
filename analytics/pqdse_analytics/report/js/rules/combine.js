// Sets of designs, built one kernel at a time, step for step as pqdse.system.combine builds them.
// A candidate is {designs, costs}. Its costs are its cycles in each workload, then its area and its power.

import { groupBy, least } from "../collections.js";
import { facts } from "../data.js";
import { distinctFront } from "./fronts.js";
import { areaIn, callCycles, callers, calls, exchange, isLate, setOf } from "./timeline.js";

const areaOf = ({ costs }) => costs.at(-2);
const joined = (a, b) => ({
  designs: [...a.designs, ...b.designs],
  costs: a.costs.map((cost, i) => cost + b.costs[i]),
});

function* combinations(items, size) {
  if (size === 0) yield [];
  else
    for (const [at, item] of items.entries())
      for (const rest of combinations(items.slice(at + 1), size - 1)) yield [item, ...rest];
}

export class Combiner {
  #timelines;
  #designs;
  #budget;
  #kernels;
  #software;
  #additions = new Map();

  // `budget` has an area and a power, which may be Infinity.
  constructor(timelines, designs, budget) {
    this.#timelines = timelines;
    this.#budget = budget;
    // Of equal designs the one that comes first in the run's table is kept.
    this.#designs = groupBy(
      [...designs].sort((a, b) => a.row - b.row),
      (design) => design.kernel,
    );
    this.#kernels = [...this.#designs.keys()].filter((kernel) => timelines.some((each) => calls(each, kernel))).sort();
    this.#software = { designs: [], costs: [...timelines.map((each) => each.cycles), 0, 0] };
  }

  // For one workload: the front of cycles and area, and the fastest of each pair and of all, even at a loss.
  combined() {
    const fastest = [...combinations(this.#kernels, 2), this.#kernels].flatMap((kernels) =>
      this.#front(kernels, [])
        .sort((a, b) => a.costs[0] - b.costs[0] || areaOf(a) - areaOf(b))
        .slice(0, 1),
    );
    const several = [...this.#bestSets(), ...fastest].filter(({ designs }) => designs.length > 1);
    const distinct = new Map(several.map((set) => [set.designs.map(({ row }) => row).join(), set]));
    return [...distinct.values()].map(({ designs }) => setOf(designs, this.#timelines));
  }

  shared() {
    return this.#bestSets().map(({ designs }) => setOf(designs, this.#timelines));
  }

  // Those on the front of area and the geometric mean of the speed-ups.
  #bestSets() {
    // What a kernel saves depends on whether its caller is offloaded, so each such case is taken in turn.
    const outer = this.#kernels.filter((kernel) => this.#timelines.some((each) => callers(each).includes(kernel)));
    const free = this.#kernels.filter((kernel) => !outer.includes(kernel));
    const cases = [[]];
    for (const caller of outer)
      cases.push(...cases.map((others) => [...others, caller]).filter((kernels) => this.#allHaveCalls(kernels)));
    const sets = cases.flatMap((required) => this.#front(required, free));
    const late = ({ costs }) => Number(this.#timelines.some((each, i) => isLate(each, costs[i])));
    const merits = (set) => [this.#slowness(set), areaOf(set), late(set)];
    return distinctFront(sets, merits).filter(({ designs }) => designs.length);
  }

  #allHaveCalls(kernels) {
    return kernels.every((kernel) =>
      this.#timelines.some((each) => calls(each, kernel) && exchange(each, kernel, kernels).count > 0),
    );
  }

  #slowness({ costs }) {
    return this.#timelines.reduce((total, { weight }, i) => total + weight * Math.log(Math.max(costs[i], 1)), 0);
  }

  #front(required, optional) {
    const nothing = { designs: [], costs: this.#software.costs.map(() => 0) };
    let sets = [this.#software];
    for (const kernel of this.#kernels) {
      if (!required.includes(kernel) && !optional.includes(kernel)) continue;
      const choices = [...this.#additionsOf(kernel, required), ...(optional.includes(kernel) ? [nothing] : [])];
      sets = this.#worthKeeping(
        sets.flatMap((set) => choices.map((choice) => joined(set, choice))),
        facts.combining.partialSets,
      );
    }
    return sets;
  }

  // What each of the kernel's worthwhile designs adds to a set's costs.
  #additionsOf(kernel, beside) {
    const exchanges = this.#timelines.map((each) => calls(each, kernel) && exchange(each, kernel, beside));
    const key = JSON.stringify([kernel, exchanges]);
    if (this.#additions.has(key)) return this.#additions.get(key);
    const most = this.#timelines.length > 1 ? 0 : Infinity; // a workload need not use what it shares
    const alone = this.#designs.get(kernel).map((design) => {
      const changes = exchanges.map((traded, i) =>
        traded ? Math.min(traded.count * callCycles(design, this.#timelines[i]) - traded.saved, most) : 0,
      );
      const addition = { designs: [design], costs: [...changes, areaIn(this.#timelines, design), design.power_mw] };
      return { ...joined(this.#software, addition), addition };
    });
    this.#additions.set(
      key,
      this.#worthKeeping(alone, facts.combining.designs).map(({ addition }) => addition),
    );
    return this.#additions.get(key);
  }

  // Those within the budget that no other beats, or an even spread of them if they are too many.
  #worthKeeping(sets, most) {
    const { area, power } = this.#budget;
    const allowed = sets.filter(({ costs }) => costs.at(-2) <= area && costs.at(-1) <= power);
    const end = power < Infinity ? undefined : -1;
    const byMean = allowed.length > facts.combining.comparedInFull;
    const kept = distinctFront(allowed, (set) =>
      byMean ? [this.#slowness(set), ...set.costs.slice(-2, end)] : set.costs.slice(0, end),
    );
    if (kept.length <= most) return kept;
    const byArea = [...kept].sort((a, b) => areaOf(a) - areaOf(b));
    const step = (kept.length - 1) / (most - 1);
    const spread = Array.from({ length: most - 1 }, (_, i) => byArea[Math.floor(i * step)]);
    const chosen = new Set([...spread, byArea.at(-1), least(kept, (set) => this.#slowness(set))]);
    return kept.filter((set) => chosen.has(set));
  }
}
