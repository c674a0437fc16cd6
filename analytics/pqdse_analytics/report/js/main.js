// Puts the page together, again after every change of the state.

import { address, readAddress } from "./address.js";
import { charts, drawCharts } from "./charts.js";
import { present, sum } from "./collections.js";
import { facts, points } from "./data.js";
import { fillPanel, panel } from "./detail.js";
import { element } from "./dom.js";
import { buildFilters } from "./filters.js";
import { connectMenus, foldMenu } from "./menus.js";
import { notices } from "./notices.js";
import { clearOf, focusKeeper, scrollKeeper } from "./place.js";
import { adviceSection } from "./sections/advice.js";
import { answerSection } from "./sections/answer.js";
import { comparisonSection } from "./sections/comparison.js";
import { profileSection } from "./sections/profile.js";
import { protectionSection } from "./sections/protection.js";
import { pruningSection } from "./sections/pruning.js";
import { sensitivitySection } from "./sections/sensitivity.js";
import { signOffSection } from "./sections/sign-off.js";
import { spaceSection } from "./sections/space.js";
import { systemSection } from "./sections/system.js";
import { changes, openDesigns, state } from "./state.js";
import { applyFilters, describeFilters, weightOf } from "./view.js";
import { whole } from "./wording.js";

const SECTIONS = [
  facts.advice ? adviceSection : answerSection,
  spaceSection,
  comparisonSection,
  profileSection,
  sensitivitySection,
  systemSection,
  protectionSection,
  signOffSection,
  pruningSection,
];
const RESIZING_MS = 150;

let view;
let filtersOfView;
let unknownSettings = [];
let opened = state.opened;
let returnFocus = () => {};

// Returns whether the filters have changed.
function refreshView() {
  const filters = JSON.stringify(state.filters, (_, value) =>
    value instanceof Set || value instanceof Map ? [...value] : value,
  );
  if (filters === filtersOfView) return false;
  [view, filtersOfView] = [applyFilters(state.filters), filters];
  return true;
}

function showFilterCounts() {
  // A point without results cannot be known to meet a limit.
  const passing = sum(view.kernels, ({ rows, designs }) => weightOf(view.limited ? designs : rows));
  document.getElementById("passing").textContent = `${whole(passing)} of ${whole(facts.total)} points`;
  document.getElementById("filters-set").textContent = describeFilters(state.filters).length || "";
}

function rebuild() {
  const sections = present(SECTIONS.map((build) => build(view)));
  document.getElementById("sections").replaceChildren(...notices(view, unknownSettings), ...sections);
  const entries = sections.map(({ id, firstChild }) =>
    element("a", { href: address(id), onclick: goTo(id) }, firstChild.textContent),
  );
  document.getElementById("contents").replaceChildren(...entries);
  showFilterCounts();
  fillPanel(view);
}

function scrollToSection() {
  const section = document.querySelector(`main section[id="${state.section}"]`);
  if (!section) return;
  section.scrollIntoView();
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
}

// The address does not change if it names this section already.
const goTo = (id) => () => {
  if (id === state.section) scrollToSection();
};

function render() {
  const [refocus, rescroll] = [focusKeeper(), scrollKeeper()];
  const opening = state.opened.length > 0 && state.opened !== opened;
  const inPanel = panel.contains(document.activeElement);
  if (refreshView()) state.opened = state.opened.filter((design) => view.passing.has(design));
  [unknownSettings, opened] = [[], state.opened];
  rebuild();
  rescroll();
  if (opening) {
    if (!inPanel) returnFocus = refocus;
    panel.scrollTop = 0;
    panel.querySelector("button")?.focus({ preventScroll: true });
    clearOf(panel);
  } else if (inPanel && panel.hidden) returnFocus();
  else refocus();
  drawCharts();
  history.replaceState(null, "", address()); // last, since a frame such as a notebook's may refuse it
}

function followAddress() {
  const { read, unknown } = readAddress(location.hash);
  Object.assign(state, read);
  [unknownSettings, opened] = [unknown, state.opened];
  refreshView();
  buildFilters();
  rebuild();
  scrollToSection();
  drawCharts();
}

let resizeTimer;
addEventListener("resize", () => {
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(drawCharts, RESIZING_MS);
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !foldMenu() && state.opened.length) openDesigns();
});
addEventListener("hashchange", followAddress);
changes.addEventListener("change", render);
connectMenus();

// For the browser's console and for tests.
window.report = { points, charts, view: () => view };
followAddress();
