// One workload's call tree, with what moved to hardware and its time before and after.

import { facts } from "../data.js";
import { anchor, box, element, link } from "../dom.js";
import { openDesigns } from "../state.js";
import { whole } from "../wording.js";

const SHOWN_SHARE = 0.01;
const SHOWN_SHARE_INSIDE = 0.05;
const MOST_INDENTS = 8;

// A bar of the host's part and the hardware's, as shares of the whole.
export function bar(total, onHost, inHardware = 0) {
  const part = (kind, cycles) => cycles > 0 && element(`i.${kind}`, { style: `width: ${(100 * cycles) / total}%` });
  return box("span.bar", part("host", onHost), part("hardware", inHardware));
}

export const titleOf = (workload, root) => (workload === root.function ? root.label : workload);

function why({ function: name, kernels, own }, root) {
  if (own < facts.advice.notedShare * root.after) return false;
  const isKernel = facts.advice.alone.includes(name) && kernels.length > 0;
  const noted = Object.hasOwn(facts.advice.passedOver, name) && facts.advice.passedOver[name];
  return box("small", isKernel ? facts.advice.notChosen : noted || facts.advice.noCandidate);
}

function row(node, root) {
  const { design, inside, calls, cycles, after, onHost } = node;
  const count = calls === 1 ? "" : ` × ${calls >= 100 ? whole(calls) : Number(calls.toPrecision(3))}`;
  const name = element(
    "div.function",
    { role: "rowheader", style: `--depth: ${Math.min(node.depth, MOST_INDENTS)}` },
    element("code", { title: node.function }, node.label),
    box("span.muted", count),
    design && link("hardware", () => openDesigns(design), { class: "link moved", title: design.kernel }),
    !design && !inside && why(node, root),
  );
  const time = (text, drawn) => element("div.time", { role: "cell" }, drawn, box("span", text));
  return element(
    inside ? "div.call.inside" : "div.call",
    { role: "row", "data-function": node.function },
    name,
    time(whole(cycles), bar(root.cycles, cycles)),
    inside ? time("in its caller") : time(whole(after), bar(root.after, onHost, after - onHost)),
  );
}

export function callTreeCard(workload, nodes, isOpen) {
  const [root] = nodes;
  const isShown = ({ inside, cycles, after }) =>
    inside
      ? cycles >= SHOWN_SHARE_INSIDE * root.cycles
      : cycles >= SHOWN_SHARE * root.cycles || after >= SHOWN_SHARE * root.after;
  const headings = ["Function", "Cycles before", "Cycles after"];
  const head = element(
    "div.call.head",
    { role: "row" },
    headings.map((heading) => element("div", { role: "columnheader" }, heading)),
  );
  const rows = nodes.filter(isShown).map((node) => row(node, root));
  return element(
    "details.card.tree",
    { ...anchor("tree", workload), ...(isOpen && { open: "" }) },
    box("summary", box("h3", `Call tree of ${titleOf(workload, root)}`)),
    element("div", { role: "table", "aria-label": `Call tree of ${workload}` }, head, rows),
  );
}
