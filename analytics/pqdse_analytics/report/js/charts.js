// Drawing the Vega-Lite specs: those in view first, and the rest while the reader looks at them.

import { least } from "./collections.js";
import { facts, points } from "./data.js";
import { anchor, box, element, link } from "./dom.js";
import { logScale } from "./rules/fronts.js";
import { openDesigns, state } from "./state.js";
import { describeFilters } from "./view.js";
import { designText } from "./wording.js";

const MOST_SVG_ROWS = 600; // beyond this a canvas is quicker
const MOST_MARKS = 2500;
const SAVED_WIDTH = 520; // of the plot alone: a saved figure grows to hold its words
const PADDING = { left: 4, top: 8, right: 20, bottom: 2 };
const ERRORS_ONLY = 1; // Vega warns of each empty layer, and a filter often empties one

// By name and title: {name, title, height, rows, host, view}. A chart outlives the sections that are
// rebuilt around it, and is drawn again only if its rows or its size have changed.
export const charts = new Map();
let drawing = 0;

function embed(host, name, additions, options) {
  // With the schema Vega-Lite 6, which draws version 5 alike, would warn of the difference.
  const spec = { ...structuredClone(facts.specs[name]), $schema: undefined, ...additions };
  return vegaEmbed(host, spec, {
    mode: "vega-lite",
    actions: false,
    defaultStyle: false,
    logLevel: ERRORS_ONLY,
    ...options,
  });
}

function withWholeLabels(vega) {
  for (const guide of [...(vega.axes ?? []), ...(vega.legends ?? [])]) guide.labelLimit = 0;
  for (const legend of vega.legends ?? []) legend.symbolLimit = 0;
  return vega;
}

// Drawn afresh, so that the file does not depend on the window.
async function save({ name, title, height, rows }, kind) {
  const subtitle = [facts.name, ...describeFilters(state.filters)];
  const size = { width: SAVED_WIDTH, height: height - 60, padding: 12, autosize: "pad" };
  const additions = {
    ...size,
    title: { text: title, subtitle, subtitlePadding: 6, offset: 14 },
    data: { values: rows() },
  };
  const { view, finalize } = await embed(box("div"), name, additions, { renderer: "svg", patch: withWholeLabels });
  const href = await view.toImageURL(kind, kind === "png" ? 2 : 1);
  finalize();
  element("a", { href, download: `${`${name} ${title}`.replace(/[^\w.]+/g, "-")}.${kind}` }).click();
}

// `rows` is a function, so that a chart which is replaced before its turn costs nothing.
export function chart(name, title, height, rows) {
  const key = JSON.stringify([name, title]);
  if (!charts.has(key)) charts.set(key, { name, title, host: element("div.plot", { "data-chart": name }) });
  const entry = Object.assign(charts.get(key), { height, rows });
  entry.host.style.height = `${height}px`;
  const buttons = ["svg", "png"].map((kind) => link(kind.toUpperCase(), () => save(entry, kind)));
  const caption = box("figcaption", box("span", title), box("span.save", buttons));
  return element("figure", { ...anchor(name, title), tabindex: -1 }, caption, entry.host);
}

const legendOf = (view) => view.scenegraph().root.items[0].items.find((mark) => mark.role === "legend");

// Vega neither wraps a legend nor shrinks it, so it is given half the columns until it fits. If one column is
// too wide, long names on the axis make room.
async function embedToFit(host, name, additions, renderer) {
  let columns;
  let labelLimit;
  const patch = (vega) => {
    for (const legend of vega.legends ?? []) legend.columns = columns ?? legend.columns;
    for (const axis of labelLimit ? vega.axes : []) axis.labelLimit = labelLimit;
    return vega;
  };
  for (;;) {
    const drawn = await embed(host, name, additions, { renderer, patch });
    const legend = legendOf(drawn.view);
    const [left] = drawn.view.origin();
    const excess = legend ? legend.bounds.x2 - (additions.width - PADDING.left - left) : 0;
    if (excess <= 0 || labelLimit) return drawn;
    if (columns === 1) labelLimit = Math.max(left - excess - PADDING.right, additions.width / 4);
    const entries = legend.items[0].items[0].items[0].items[0].items.length;
    const used = Math.min(columns ?? drawn.vgSpec.legends[0].columns ?? entries, entries);
    columns = Math.ceil(used / 2);
    drawn.finalize();
  }
}

async function draw(entry) {
  const { host, name, height } = entry;
  const values = entry.rows();
  const additions = {
    data: { values },
    width: host.clientWidth,
    height,
    padding: PADDING,
    autosize: { type: "fit", contains: "padding" },
  };
  const content = JSON.stringify(additions);
  if (content === entry.content) return;
  entry.finalize?.();
  const { view, finalize } = await embedToFit(host, name, additions, values.length > MOST_SVG_ROWS ? "canvas" : "svg");
  view.addEventListener("click", (_, item) => {
    const designs = item?.datum?.designs;
    if (designs) openDesigns(...designs.map((index) => points[index]));
  });
  Object.assign(entry, { view, finalize, content });
}

function distanceFromView({ host }) {
  const { top, bottom } = host.getBoundingClientRect();
  return Math.max(0, top - innerHeight, -bottom);
}

export function interruptDrawing() {
  document.body.dataset.state = "drawing";
  return ++drawing;
}

let latest = Promise.resolve(); // one chart is drawn at a time, as two turns may want the same one

export async function drawCharts() {
  const turn = interruptDrawing();
  for (const [key, { host, finalize }] of charts) {
    if (host.isConnected) continue;
    finalize?.();
    charts.delete(key);
  }
  const waiting = new Set(charts.values());
  while (waiting.size) {
    const entry = least(waiting, distanceFromView);
    waiting.delete(entry);
    if (distanceFromView(entry) > 0) document.body.dataset.state = "readable";
    await Promise.allSettled([latest, new Promise((resolve) => setTimeout(resolve))]);
    if (turn !== drawing) return;
    latest = draw(entry);
    await latest;
    if (turn !== drawing) return;
  }
  document.body.dataset.state = "ready";
}

// One design for each spot of a crowded chart. Designs that `kindOf` tells apart do not hide each other.
export function visible(designs, metric, kindOf = () => 0) {
  if (designs.length <= MOST_MARKS) return designs;
  const [x, y] = ["latency_ns", metric].map((name) => logScale(designs, (design) => design[name]));
  const spots = new Map();
  for (const design of designs) {
    const spot = (kindOf(design) * 128 + Math.round(x(design) * 100)) * 128 + Math.round(y(design) * 50);
    if (!spots.has(spot)) spots.set(spot, design);
  }
  return [...spots.values()];
}

export function designRow(design) {
  const { latency_ns, power_mw, area_um2, index } = design;
  return {
    latency_ns,
    power_mw,
    area_um2,
    design: designText(design),
    designs: [index],
    opened: state.opened.includes(design),
  };
}
