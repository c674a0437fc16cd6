// Numbers and designs in words, and limits read back from words.

import { facts, kernels } from "./data.js";

const THREE_DIGITS = new Intl.NumberFormat("en-US", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
export const whole = (value) => Math.round(value).toLocaleString("en-US");
export const figure = (value) => (value >= 1000 ? whole(value) : THREE_DIGITS.format(value));
export const times = (value) => `${value.toFixed(2)}×`;
export const change = (ratio) =>
  `${ratio < 0.9995 ? "−" : ratio >= 1.0005 ? "+" : ""}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

const withoutFloatError = (value) => Number(value.toPrecision(14));

// Rounded up, so that a design is within a limit that is copied from it.
function ceiling(value) {
  const step = value > 0 ? 10 ** Math.min(Math.floor(Math.log10(value)) - 2, 0) : 1;
  return figure(Math.ceil(withoutFloatError(value / step)) * step).replaceAll(",", "");
}

export const RESULTS = {
  latency_ns: { name: "Latency", text: (row) => `${figure(row.latency_ns / 1e3)} µs` },
  energy_nj: { name: "Energy", text: (row) => `${figure(row.energy_nj)} nJ` },
  area_um2: { name: "Area", text: (row) => `${ceiling(row.area_um2 / 1e6)} mm²` },
  power_mw: { name: "Power", text: (row) => `${ceiling(row.power_mw)} mW` },
};
export const costs = (row, names) => names.map((name) => [RESULTS[name].name, RESULTS[name].text(row)]);

export const LIMITS = {
  area: { unit: "mm²", units: { "": 1e6, mm2: 1e6, um2: 1, ...(facts.kgeUm2 && { kge: facts.kgeUm2 }) } },
  power: { unit: "mW", units: { "": 1, mw: 1, uw: 1e-3, w: 1e3 } },
};

// In µm² or mW, or else the `problem` with the text. An empty text is no limit.
export function readLimit(key, text) {
  const { unit, units } = LIMITS[key];
  const plain = text.normalize("NFKC").toLowerCase().replaceAll("μ", "u").replaceAll("^", "").trim();
  if (!plain) return { value: Infinity };
  const [, number, suffix] = plain.match(/^((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*([a-z]+2?|)$/) ?? [];
  if (!number || !Object.hasOwn(units, suffix))
    return { value: Infinity, problem: `Write a number, such as 0.5 or 0.5 ${unit}.` };
  if (/^[1-9]\d{0,2},\d{3}$/.test(number)) {
    return { value: Infinity, problem: `Write ${number.replace(",", "")} or ${number.replace(",", ".")}.` };
  }
  return { value: withoutFloatError(Number(number.replace(",", ".")) * units[suffix]) };
}

export const valueLabel = (parameter, point) => parameter.labels[parameter.values.indexOf(point[parameter.name])];
export const setParameters = (point, parameters = kernels.get(point.kernel).swept) =>
  parameters.filter(({ name }) => point[name] !== null);

export function phrases(point) {
  const { start } = kernels.get(point.kernel);
  if (point === start) return ["its first design"];
  return setParameters(point)
    .filter(({ name }) => point[name] !== start?.[name])
    .map(({ name, phrases, values }) => {
      const [phrase, label] = [phrases[values.indexOf(point[name])], name.match(/^unroll\.(.+)/)?.[1]];
      const place = start && label && facts.loopPlaces[point.kernel][label];
      return place ? phrase.slice(0, -label.length) + place : phrase;
    });
}

export const designText = (point) => phrases(point).join(", ");

export const UNDECIDED = "This page cannot choose under these filters: it lacks designs that could win.";
