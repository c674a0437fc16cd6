// The top of the page: what to build.

import { builtNote } from "../built.js";
import { facts } from "../data.js";
import { anchor, box, element, link, section, stats } from "../dom.js";
import { pays, rank, recommend } from "../rules/picks.js";
import { openDesigns } from "../state.js";
import { costs, phrases, RESULTS, times, UNDECIDED, whole } from "../wording.js";

const NO_GAIN = "No design within the filters beats software.";

export function designButton(point, title = point.kernel) {
  const summary = box(
    "span.phrases",
    phrases(point).map((phrase) => box("span", phrase)),
  );
  return element("button.design", { type: "button", onclick: () => openDesigns(point) }, box("strong", title), summary);
}

const card = (kind, workload, ...children) =>
  element(`div.card.answer${kind}`, { "data-workload": workload, ...anchor("answer", workload) }, children);

function recommendedSet(title, chosen, workloads) {
  return [
    box(
      "div",
      title,
      box("p.headline", box("strong", times(chosen.speedup)), workloads.length > 1 ? " geometric mean" : " faster"),
    ),
    stats([["EDP gain", times(chosen.edp_gain)], ...costs(chosen, ["area_um2", "power_mw"])]),
    box(
      "div.designs",
      chosen.designs.map((design) => designButton(design)),
    ),
    builtNote(chosen.designs, workloads),
  ];
}

const isUndecided = (view, workloads) =>
  view.kernels.some(({ undecided, gains }) => undecided && gains.some(({ workload }) => workloads.includes(workload)));

function workloadAnswer(workload, view) {
  const title = box("h3", workload);
  if (isUndecided(view, [workload])) return card(".none", workload, title, box("p", UNDECIDED));
  const loses = (kernel) =>
    kernel.comparable.length > 0 && kernel.gains.some((gains) => gains.workload === workload && !pays(kernel, gains));
  const losers = view.kernels.filter(loses).map(({ name }) => name);
  const verdict = losers.length > 0 && box("p.muted", `Not worth offloading: ${losers.join(", ")}.`);
  const host = box("p.muted", facts.hosts.find((each) => each.workload === workload)?.text);
  const result = recommend(view.sets.get(workload) ?? []);
  if (!result) return card(".none", workload, title, box("p", NO_GAIN), verdict, host);
  const { chosen, fastest } = result;
  const more = link(`${times(fastest.speedup)} at ${RESULTS.area_um2.text(fastest)}`, () =>
    openDesigns(...fastest.designs),
  );
  return card(
    "",
    workload,
    recommendedSet(title, chosen, [workload]),
    box("div", fastest !== chosen && box("p.muted", "Fastest: ", more), verdict, host),
  );
}

function sharedAnswer(view) {
  const all = view.workloads.length === facts.workloads.length;
  const title = box(
    "h3",
    all || view.workloads.length === 1
      ? "One set for all workloads"
      : `One set for these ${view.workloads.length} workloads`,
  );
  if (isUndecided(view, view.workloads)) return card(".none", facts.allWorkloads, title, box("p", UNDECIDED));
  const result = view.workloads.length > 1 && recommend(view.sets.get(facts.allWorkloads) ?? []);
  if (result) return card(".shared", facts.allWorkloads, recommendedSet(title, result.chosen, view.workloads));
  const reason =
    view.workloads.length === 1
      ? "Only one workload is chosen, and its set is above."
      : all || facts.timelines.length
        ? NO_GAIN
        : "This run holds shared sets only for all its workloads together.";
  return card(".none", facts.allWorkloads, title, box("p", reason));
}

function kernelAnswer(kernel) {
  const title = box("h3", kernel.name);
  const point = rank(kernel).picks?.balanced;
  const reason = kernel.undecided ? UNDECIDED : "No simulated design is within the filters.";
  if (!point) return box("div.card.answer.none", title, box("p", reason));
  return element(
    "div.card.answer",
    anchor("knee", kernel.name),
    box(
      "div",
      title,
      box("p.headline", box("strong", RESULTS.latency_ns.text(point)), ` ${whole(point.cycles)} cycles`),
    ),
    stats(costs(point, ["energy_nj", "area_um2", "power_mw"])),
    designButton(point, "balanced"),
    builtNote([point], []),
  );
}

function lead() {
  if (facts.workloads.length) {
    return `For each workload, the smallest set of accelerators that keeps ${100 * facts.gainKept}% of the best gain in speed. EDP is the energy-delay product.`;
  }
  const gains = facts.complete
    ? "Add workloads to the study to see what it gains over software."
    : "Gains over software come when a run with workloads finishes.";
  return `The knee of each kernel's Pareto front. ${gains}`;
}

export function answerSection(view) {
  const cards = [
    view.workloads.map((workload) => workloadAnswer(workload, view)),
    view.kernels.filter(({ gains }) => !gains.length).map(kernelAnswer),
  ];
  const shared = facts.workloads.length > 1 && box("div.grid.below", sharedAnswer(view));
  return section("answer", "What to build", lead(), box("div.grid.answers", cards), shared);
}
