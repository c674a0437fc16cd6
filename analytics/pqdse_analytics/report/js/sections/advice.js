// The top of the page for kernels that are parts of the workloads: the one set to build, and what it changes.

import { chart } from "../charts.js";
import { least } from "../collections.js";
import { facts } from "../data.js";
import { anchor, box, element, link, section, stats } from "../dom.js";
import { frontOf, nextStep, withDesigns } from "../rules/advice.js";
import { recommend } from "../rules/picks.js";
import { overBudget } from "../rules/sets.js";
import { openDesigns } from "../state.js";
import { figure, RESULTS, times, whole } from "../wording.js";
import { designButton } from "./answer.js";
import { bar, callTreeCard, titleOf } from "./call-tree.js";

const TREES_OPEN = 3;
const kge = ({ area_um2 }) => `${(area_um2 / facts.kgeUm2).toFixed(1)} kGE`;
const isSame = (a, b) => a.designs.length === b.designs.length && a.designs.every((each) => b.designs.includes(each));

function operation({ timeline, nodes: [root] }) {
  const limit = timeline.max_cycles ? `, of at most ${whole(timeline.max_cycles)}` : "";
  const milliseconds = figure((root.after * timeline.cycle_ns) / 1e6);
  return element(
    "div.operation",
    { "data-workload": timeline.workload },
    box("h4", titleOf(timeline.workload, root)),
    box(
      "p",
      `${whole(timeline.baseline_cycles)} → `,
      box("strong", whole(root.after)),
      ` cycles${limit}`,
      box("span.muted", ` · ${milliseconds} ms · ${times(timeline.baseline_cycles / root.after)}`),
    ),
    bar(root.after, root.onHost, root.after - root.onHost),
    box("p.muted", `The host works for ${whole(root.onHost)} of them.`),
  );
}

function next(options, chosen) {
  const step = nextStep(options, chosen);
  if (!step) return box("p.next", "No larger set that was tried is faster.");
  const more = link(kge(step), () => openDesigns(...step.set.designs));
  return box("p.next", "The next ", more, ` would save ${(100 * step.saved).toFixed(1)}% of the time.`);
}

function frontChart(front, chosen) {
  const limit = facts.budget.max_area && facts.budget.max_area / facts.kgeUm2;
  const rows = () =>
    [...front.filter((set) => !isSame(set, chosen)), chosen].map((set) => ({
      area_kge: set.area_um2 / facts.kgeUm2,
      speedup: set.speedup,
      kernels: set.designs.map(({ kernel }) => kernel).join(" + "),
      designs: set.designs.map(({ index }) => index),
      chosen: set === chosen,
      limit,
    }));
  return chart("front", "What area buys", 300, rows);
}

export function adviceSection(view) {
  const isShared = view.workloads.length > 1;
  const subject = isShared ? facts.allWorkloads : view.workloads[0];
  const options = view.sets.get(subject) ?? [];
  const result = recommend(options);
  const chosen = result?.chosen ?? least(frontOf(options), (set) => -set.speedup);
  const lead = options.some(({ timed }) => timed)
    ? "The smallest set of accelerators within the budget that meets the limits on time."
    : `The smallest set of accelerators within the budget that keeps ${100 * facts.gainKept}% of the best gain in speed.`;
  if (!chosen) {
    const none = box("div.card.answer.none", "No set within the budget and the filters beats software.");
    return section("answer", "What to build", lead, none);
  }
  // The search also tried steps that the budget does not allow.
  const front = frontOf([...options, ...overBudget(view)]);
  const operations = facts.timelines
    .filter(({ workload }) => view.workloads.includes(workload))
    .map((timeline) => ({
      timeline,
      nodes: withDesigns(facts.advice.trees[timeline.workload], timeline, chosen.designs, isShared),
    }));
  const answer = box(
    "div.answer",
    !result && box("p.notice", "No set meets the limits on time. This is the fastest."),
    box("p.headline", box("strong", times(chosen.speedup)), isShared ? " geometric mean" : " faster"),
    stats([
      ["Area", kge(chosen)],
      ["Power", RESULTS.power_mw.text(chosen)],
      ["EDP gain", `${figure(chosen.edp_gain)}×`],
    ]),
    box(
      "div.designs",
      chosen.designs.map((design) => designButton(design)),
    ),
    operations.map(operation),
  );
  const trade = box("div", frontChart(front, chosen), next(front, chosen));
  const host = facts.hosts.find(({ workload }) => workload === view.workloads[0]);
  return section(
    "answer",
    "What to build",
    `${lead} ${host.against}`,
    element("div.card.advice", anchor("advice"), box("div.grid.pair", answer, trade)),
    operations.map(({ timeline, nodes }, at) => callTreeCard(timeline.workload, nodes, at < TREES_OPEN)),
  );
}
