// The form of filters. It is built once for a state, so that typing in it is never interrupted.

import { interruptDrawing } from "./charts.js";
import { present } from "./collections.js";
import { facts, points, sweptParameters } from "./data.js";
import { box, chip, element, link } from "./dom.js";
import { focusKeeper } from "./place.js";
import { noFilters, state, update } from "./state.js";
import { LIMITS, readLimit } from "./wording.js";

const MOST_CHIPS = 16;
const TYPING_MS = 200;
const form = document.getElementById("filters");
form.onsubmit = (event) => event.preventDefault();

const group = (title, help, ...controls) =>
  element("fieldset", { name: title }, element("legend", { title: help }, title), box("div.chips", controls));

function toggles(title, help, chosen, values, labels) {
  const toggle = (value) => (event) => {
    if (!chosen.delete(value)) chosen.add(value);
    event.target.setAttribute("aria-pressed", chosen.has(value));
    update();
  };
  return group(
    title,
    help,
    values.map((value, index) => chip(labels[index], chosen.has(value), toggle(value))),
  );
}

function range(title, help, chosen, values, labels) {
  const onchange = () => {
    const [first, last] = ends.map((end) => end.selectedIndex).sort((a, b) => a - b);
    chosen.clear();
    if (last - first + 1 < values.length) for (const value of values.slice(first, last + 1)) chosen.add(value);
    update();
  };
  const ends = ["from", "to"].map((end) =>
    element(
      "select",
      { "aria-label": `${title} ${end}`, onchange },
      labels.map((label) => box("option", label)),
    ),
  );
  const inRange = (value) => !chosen.size || chosen.has(value);
  [ends[0].selectedIndex, ends[1].selectedIndex] = [values.findIndex(inRange), values.findLastIndex(inRange)];
  return group(title, help, ends[0], "to", ends[1]);
}

function limit(key, title) {
  const message = element("p.problem", { role: "alert" });
  const check = () => {
    const { problem = "" } = readLimit(key, input.value);
    input.setCustomValidity(problem);
    message.textContent = problem && `Not applied. ${problem}`;
  };
  let timer;
  const oninput = () => {
    interruptDrawing();
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (input.isConnected) state.filters[key] = input.value.trim();
      check();
      update();
    }, TYPING_MS);
  };
  const input = element("input", {
    name: key,
    value: state.filters[key],
    inputmode: "decimal",
    autocomplete: "off",
    placeholder: "any",
    oninput,
  });
  check();
  return [box("label.limit", title, input, LIMITS[key].unit), message];
}

function constantTimeSwitch() {
  const onchange = () => {
    state.filters.constantTime = input.checked;
    update();
  };
  const input = element("input", { type: "checkbox", name: "constant_time", onchange });
  input.checked = state.filters.constantTime;
  return box("label.muted", input, " constant time only");
}

function reset() {
  const refocus = focusKeeper();
  state.filters = noFilters();
  buildFilters();
  refocus();
  update();
}

export function buildFilters() {
  const { filters } = state;
  const names = (title, chosen, values) => values.length > 1 && toggles(title, "", chosen, values, values);
  const checked = filters.constantTime || points.some((point) => typeof point.constant_time === "boolean");
  form.replaceChildren(
    ...present([
      box("div.spread", box("h2", "Filters"), link("Reset", reset)),
      element("p.muted", { id: "passing", role: "status" }),
      box(
        "fieldset",
        box("legend", "Limits"),
        limit("area", "Area up to"),
        limit("power", "Power up to"),
        checked && constantTimeSwitch(),
      ),
      names("Workload", filters.workloads, facts.workloads),
      names("Kernel", filters.kernels, facts.kernels),
      // A loop's name means something in one kernel only, and advice has dozens.
      sweptParameters
        .filter(({ name }) => !facts.advice || !name.includes(".") || filters.values.get(name).size)
        .map(({ name, help, values, labels }) =>
          (values.length > MOST_CHIPS ? range : toggles)(name, help, filters.values.get(name), values, labels),
        ),
    ]),
  );
}
