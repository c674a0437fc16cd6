// Which parameters matter, and what each of them does.

import { chart, designRow, visible } from "../charts.js";
import { groupBy, present } from "../collections.js";
import { facts } from "../data.js";
import { anchor, box, chip, element, section } from "../dom.js";
import { effects, isSample, ranking, varyingTogether } from "../rules/effects.js";
import { state, update } from "../state.js";
import { RESULTS, valueLabel, whole } from "../wording.js";

function rankingCharts(fits) {
  const result = RESULTS[state.metric].name.toLowerCase();
  const rankings = fits.map(({ name, rows }) => [name, ranking(rows ?? [])]).filter(([, ranked]) => ranked.length);
  return box(
    "div.grid.small",
    rankings.map(([name, ranked]) => chart("ranking", `${name}: ${result}`, 84 + 22 * ranked.length, () => ranked)),
  );
}

function effectCharts(fits) {
  const rows = fits.flatMap(({ name, rows }) => (rows ?? []).map((row) => ({ ...row, kernel: name })));
  const plots = [...groupBy(rows, (row) => row.parameter)].map(([{ name, labels }, list]) =>
    chart(`sensitivity-${state.metric}`, name, 220 + 8 * facts.kernels.length, () =>
      list.map(({ parameter, ...row }) => ({ ...row, value: labels[row.order] })),
    ),
  );
  return box("div.grid.small", plots);
}

function colouredChart(name, designs, parameter) {
  const orderOf = (design) => parameter.values.indexOf(design[parameter.name]);
  const rows = () =>
    visible(designs, "power_mw", orderOf).map((d) => ({
      ...designRow(d),
      order: orderOf(d),
      value: valueLabel(parameter, d),
    }));
  return designs.length > 0 && chart("by-parameter", `${name} by ${parameter.name}`, 260, rows);
}

const card = (title, tabs, ...content) =>
  element(
    "div.card",
    anchor("sensitivity", title),
    box("div.spread", box("h3", title), box("div.chips", tabs)),
    content,
  );

function effectCards(samples) {
  const fits = samples.map(({ name, swept, sample }) => {
    const groups = varyingTogether(sample, swept);
    return {
      name,
      groups,
      rows: effects(
        sample,
        groups.map(([first]) => first),
        state.metric,
      ),
    };
  });
  const tied = fits.flatMap(({ groups, rows }) =>
    (rows ? groups : []).flatMap(([first, ...others]) =>
      others.map(({ name }) => `${name} changes only together with ${first.name}, which stands for both.`),
    ),
  );
  const unknown = fits.filter(({ rows }) => !rows).map(({ name }) => name);
  const note = `The sample is too small to show effects for ${unknown.join(", ")}. Run with prune: false to see them.`;
  const tabs = () =>
    Object.entries(RESULTS).map(([metric, { name }]) => chip(name, metric === state.metric, () => update({ metric })));
  return [
    card(
      "Ranking of the parameters",
      tabs(),
      rankingCharts(fits),
      box("p.muted", [...new Set(tied)].join(" ")),
      unknown.length > 0 && box("p.muted", note),
    ),
    unknown.length < fits.length && card("Average effect", tabs(), effectCharts(fits)),
  ];
}

function pointsCard(samples, view) {
  const parameters = facts.parameters.filter((parameter) => samples.some(({ swept }) => swept.includes(parameter)));
  const named = (wanted) => parameters.find(({ name }) => name === wanted);
  const parameter = named(state.colouredBy) ?? named("cache_ports") ?? parameters[0];
  const tabs = parameters.map(({ name }) => chip(name, name === parameter.name, () => update({ colouredBy: name })));
  const scatters = samples
    .filter(({ swept }) => swept.includes(parameter))
    .map(({ name, sample }) =>
      colouredChart(
        name,
        sample.filter((design) => view.passing.has(design)),
        parameter,
      ),
    );
  return card(
    "Point by point",
    tabs,
    present(scatters).length
      ? box("div.grid.pair", scatters)
      : box("p.muted", "None of these points is within the limits."),
  );
}

function lead(samples, view) {
  const sizes = samples
    .filter(({ sample }) => isSample(sample))
    .map(({ name, sample }) => `${name}: ${whole(sample.length)} points`);
  return present([
    "Each parameter's effect, averaged over the other settings and relative to its first value.",
    sizes.length > 0 &&
      `So that the choice of points to simulate cannot bias it, only the seeded random sample is used (${sizes.join(", ")}). Differences within the bands are sampling noise.`,
    view.limited &&
      "The averages ignore the limits: a costly value would keep only its slowest designs, and seem slow itself.",
  ]).join(" ");
}

export function sensitivitySection(view) {
  const samples = view.kernels
    .map((kernel) => ({ ...kernel, sample: kernel.simulated.filter((design) => design.unbiased) }))
    .filter(({ sample, swept }) => sample.length > 1 && swept.length);
  if (samples.length)
    return section("sensitivity", "Sensitivity", lead(samples, view), effectCards(samples), pointsCard(samples, view));
  const cure = facts.advice ? "A climb draws none." : "Widen them, or run with prune: false.";
  const reason = facts.complete
    ? `Too few unbiased points are within the filters. ${cure}`
    : "The points of an unfinished run are no fair sample of its space.";
  return section("sensitivity", "Sensitivity", reason);
}
