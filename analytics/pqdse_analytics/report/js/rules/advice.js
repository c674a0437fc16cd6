// What one set of designs does to a workload's call tree, and what more area would buy, as
// pqdse_analytics.advice has them.

import { least, sum } from "../collections.js";
import { facts } from "../data.js";
import { callCycles, exchange } from "./timeline.js";

// The sets that no smaller one matches, smallest first.
export function frontOf(sets) {
  let best = 1;
  return [...sets]
    .sort((a, b) => a.area_um2 - b.area_um2 || b.speedup - a.speedup)
    .filter(({ speedup }) => {
      const isFaster = speedup > best;
      best = Math.max(best, speedup);
      return isFaster;
    });
}

// Of the larger sets that save enough to matter, or else of all, the one that saves most for its further area.
export function nextStep(sets, chosen) {
  const steps = sets
    .filter((set) => set.area_um2 > chosen.area_um2 && set.speedup > chosen.speedup)
    .map((set) => ({ set, saved: 1 - chosen.speedup / set.speedup, area_um2: set.area_um2 - chosen.area_um2 }));
  const plain = steps.filter(({ saved }) => saved >= facts.advice.plainSaving);
  return least(plain.length ? plain : steps, ({ saved, area_um2 }) => -saved / area_um2);
}

// The designs that this workload calls. It leaves idle a shared one that would slow it.
function usedBy(timeline, designs, isShared) {
  const kernels = designs.map(({ kernel }) => kernel);
  return designs.flatMap((design) => {
    if (!Object.hasOwn(timeline.overheads, design.kernel)) return [];
    const { count, saved } = exchange(timeline, design.kernel, kernels);
    const waiting = count * callCycles(design, timeline);
    const overhead = count * timeline.overheads[design.kernel];
    return isShared && waiting >= saved ? [] : [{ design, pace: (waiting + overhead) / (saved + overhead) }];
  });
}

// Each node gains its `callees` and `depth`, the `design` that takes it, whether it is `inside` one, and its cycles
// `after`, of which `onHost` are the host's. A design's time is dealt to its calls by their time in software.
export function withDesigns(tree, timeline, designs, isShared) {
  const used = usedBy(timeline, designs, isShared);
  const nodes = [];
  for (const node of tree) {
    const caller = nodes.length ? nodes[node.parent] : undefined;
    const inside = Boolean(caller?.design || caller?.inside);
    const [use] = inside ? [] : node.kernels.flatMap((name) => used.filter(({ design }) => design.kernel === name));
    nodes.push({ ...node, ...use, inside, callees: [], depth: caller ? caller.depth + 1 : 0 });
    caller?.callees.push(nodes.at(-1));
  }
  for (const node of [...nodes].reverse()) {
    node.own = node.cycles - sum(node.callees, ({ cycles }) => cycles);
    if (node.design || node.inside) Object.assign(node, { after: node.cycles * (node.pace ?? 0), onHost: 0 });
    else for (const key of ["after", "onHost"]) node[key] = node.own + sum(node.callees, (callee) => callee[key]);
  }
  return nodes;
}
