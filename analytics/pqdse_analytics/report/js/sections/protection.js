// What each protection adds to one design of each kernel.

import { groupBy, present } from "../collections.js";
import { facts, hasResults } from "../data.js";
import { box, element, link, section, table } from "../dom.js";
import { openDesigns } from "../state.js";
import { change, designText, RESULTS, times, whole } from "../wording.js";

const FIGURES = [
  ["Area", "area_um2", RESULTS.area_um2.text],
  ["Cycles", "cycles", (row) => whole(row.cycles)],
  ["Energy", "energy_nj", RESULTS.energy_nj.text],
  ["Host's wait", "offload_host_cycles", (row) => whole(row.offload_host_cycles)],
];
const against = (ratio) => box("small", ratio >= 1.5 ? times(ratio) : change(ratio));

function costTable(rows) {
  const [plain] = rows;
  const draws = rows.some((row) => row.random_bits);
  const headings = present(["Protection", FIGURES.map(([name]) => name), draws && "Random bits a cycle"]);
  const figures = (row) => [
    ...FIGURES.map(([, key, text]) => box("td", text(row), row !== plain && against(row[key] / plain[key]))),
    ...(draws ? [row.random_bits ? whole(row.random_bits) : "–"] : []),
  ];
  const refusal = (row) => [element("td.prose", { colspan: headings.length - 1 }, row.reason)];
  return table(
    headings,
    rows.map((row) => ({ cells: [row.protection, ...(hasResults(row) ? figures(row) : refusal(row))] })),
  );
}

export function protectionSection(view) {
  const byKernel = groupBy(facts.protection, (row) => row.kernel);
  const cards = view.kernels
    .filter(({ name }) => byKernel.has(name))
    .map(({ name, rows }) => {
      const costs = byKernel.get(name);
      const design = rows.find((row) => row.point_id === costs[0].stands_for);
      const subject = view.passing.has(design)
        ? link(designText(design) || "Open the design", () => openDesigns(design))
        : "The design is outside the filters.";
      return box("div.card", box("h3", name), box("p", subject), costTable(costs));
    });
  const lead =
    "One call of each kernel's recommended design, or else its balanced pick, with each protection alone and against none. Duplication and recomputation include zeroisation, and a masked design has banks of its own. The host's wait is in its own cycles, with the driver.";
  return cards.length > 0 && section("protection", "Protection", lead, cards);
}
