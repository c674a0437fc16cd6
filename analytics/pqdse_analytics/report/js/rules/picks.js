// The rules of pqdse.results.picks and .sets, so that they follow the filters.
// The browser tests hold the two to the same answers.

import { least, sum } from "../collections.js";
import { facts } from "../data.js";
import { logScale, paretoFront } from "./fronts.js";

export const PICKS = ["fastest", "balanced", "smallest"];
export const beatsSoftware = (set) => set.edp_gain > 1;
const objectivesOf = (point) => [point.latency_ns, point.energy_nj, point.area_um2];

// Points are stored smallest design first, so the first of several equals wins each tie.
function choose(front) {
  const axes = ["latency_ns", "energy_nj", "area_um2"].map((name) => logScale(front, (point) => point[name]));
  const distance = (point) => Math.round(1e9 * sum(axes, (scale, i) => facts.kneeWeights[i] * scale(point) ** 2));
  return { fastest: least(front, (point) => point.latency_ns), balanced: least(front, distance), smallest: front[0] };
}

// Whether any of a kernel's designs beats software. Limits have no say in that.
export const pays = (kernel, gains) => kernel.comparable.some((design) => beatsSoftware(gains.byDesign.get(design)));

// `gains` is one of kernel.gains, or undefined if no workload calls the kernel.
export function rank(kernel, gains) {
  const wins = (design) => beatsSoftware(gains.byDesign.get(design));
  const front = paretoFront(gains && pays(kernel, gains) ? kernel.ranked.filter(wins) : kernel.ranked, objectivesOf);
  return { front, picks: front.length && !kernel.undecided ? choose(front) : undefined };
}

export function recommend(options) {
  const winners = options.filter((set) => beatsSoftware(set) && !set.late);
  if (!winners.length) return undefined;
  const bySize = winners.sort((a, b) => a.area_um2 - b.area_um2 || b.speedup - a.speedup);
  const fastest = least(bySize, (set) => -set.speedup);
  const enough = fastest.speedup - (1 - facts.gainKept) * Math.abs(fastest.speedup - 1);
  return { chosen: bySize.find((set) => set.timed || set.speedup >= enough), fastest };
}
