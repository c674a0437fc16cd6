// Each kernel's designs, their front and the picks.

import { builtFigures } from "../built.js";
import { chart, designRow, visible } from "../charts.js";
import { facts } from "../data.js";
import { anchor, box, chip, element, link, section, table } from "../dom.js";
import { beatsSoftware, PICKS, pays, rank } from "../rules/picks.js";
import { compare, state, update } from "../state.js";
import { counted, designText, RESULTS, times, UNDECIDED, whole } from "../wording.js";

function spaceRows(designs, gains, { front, picks }, metric) {
  const onFront = new Set(front);
  const wins = (design) => (gains ? beatsSoftware(gains.byDesign.get(design)) : null);
  const shown = new Set([
    ...visible(
      designs.filter((design) => !onFront.has(design)),
      metric,
      (design) => Number(wins(design)),
    ),
    ...visible(front, metric),
    ...Object.values(picks ?? {}),
    ...state.opened.filter((design) => designs.includes(design)),
  ]);
  // Reversed, so that of several equal designs the one on top, which a click opens, is the smallest.
  return [...shown].reverse().map((design) => ({
    ...designRow(design),
    pareto: onFront.has(design),
    pick: PICKS.filter((name) => picks?.[name] === design).join(" "),
    beats_software: wins(design),
    break_even_ns: gains?.breakEven,
  }));
}

function picksTable(gains, picks) {
  const results = Object.values(RESULTS);
  const headings = [
    "Pick",
    ...results.map((r) => r.name),
    ...(gains ? ["Speed-up", "EDP gain"] : []),
    "Limited by",
    box("th.prose", "Design"),
  ];
  const rows = PICKS.map((name) => {
    const point = picks[name];
    const gain = gains?.byDesign.get(point);
    const built = builtFigures([point], gains ? [gains.workload] : []);
    const cells = [
      element(`span.pick.${name}`, { "data-point": point.point_id }, name),
      ...results.map((result) => result.text(point)),
      ...(gain ? [times(gain.speedup), times(gain.edp_gain)] : []),
      point.limited_by || "–",
      box("td.prose.wide", box("div.brief", designText(point)), built && box("p.built", `As built: ${built}`)),
    ];
    return { cells, point };
  });
  return [
    table(headings, rows),
    box(
      "p",
      link("Add these picks to the comparison", () => compare(...Object.values(picks))),
    ),
  ];
}

function whyNoPicks({ undecided, ranked }) {
  if (undecided) return UNDECIDED;
  return `No simulated design ${ranked.length ? "within the filters beats software" : "is within the filters"}.`;
}

function spaceCard(kernel) {
  const { name, ranked: designs } = kernel;
  const unlike = kernel.designs.length - designs.length;
  const gains = kernel.gains.find(({ workload }) => workload === state.workloadOf.get(name)) ?? kernel.gains[0];
  const ranked = rank(kernel, gains);
  const tabs = kernel.gains.map(({ workload }) =>
    chip(workload, workload === gains.workload, () =>
      update({ workloadOf: new Map(state.workloadOf).set(name, workload) }),
    ),
  );
  const counts = box(
    "span.muted",
    ` · ${whole(ranked.front.length)} of ${whole(designs.length)} simulated designs on the front`,
  );
  const loses = gains && designs.length > 0 && !kernel.undecided && !pays(kernel, gains);
  const where = gains ? `${name} in ${gains.workload}` : name;
  const plot = (cost, metric) =>
    chart(`design-space-${cost}`, `${where}: latency and ${cost}`, 310, () =>
      spaceRows(designs, gains, ranked, metric),
    );
  return element(
    "div.card",
    { "data-kernel": name, ...anchor("space", name) },
    box(
      "div.spread",
      box("h3", name, counts, loses && box("span.badge", "not worth offloading")),
      box("div.chips", tabs),
    ),
    designs.length > 0 && box("div.grid.pair", plot("power", "power_mw"), plot("area", "area_um2")),
    unlike > 0 &&
      box(
        "p.muted",
        `Left out: ${counted(unlike, "design")} whose data arrive for nothing, as a scratchpad's do. Filter by memory to compare those with each other.`,
      ),
    ranked.picks ? picksTable(gains, ranked.picks) : box("p.muted", whyNoPicks(kernel)),
  );
}

export function spaceSection(view) {
  const among = facts.workloads.length
    ? ", among the designs that beat software. Near the break-even line an accelerator stops paying"
    : "";
  const lead = `The front is over latency, energy and area${among}. Click a point for details.`;
  return view.kernels.length > 0 && section("space", "Design space", lead, view.kernels.map(spaceCard));
}
