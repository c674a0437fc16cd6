// Where each workload spends its time in software.

import { chart } from "../charts.js";
import { groupBy, sum } from "../collections.js";
import { facts } from "../data.js";
import { box, section } from "../dom.js";
import { whole } from "../wording.js";

export function profileSection(view) {
  const highlighted = new Set(view.kernels.map((kernel) => kernel.name));
  const byWorkload = groupBy(facts.profile, (row) => row.workload);
  const cards = view.workloads
    .filter((workload) => byWorkload.has(workload))
    .map((workload) => {
      const functions = byWorkload.get(workload);
      const total = sum(functions, (row) => row.cycles);
      const rows = () => functions.map((row) => ({ ...row, kernel: highlighted.has(row.kernel) ? row.kernel : null }));
      return box("div.card", chart("profile", `${workload}: ${whole(total)} host cycles`, 270, rows));
    });
  const lead = "Exclusive host cycles with no accelerator. A kernel includes the functions that run only inside it.";
  return cards.length > 0 && section("profile", "Software profile", lead, box("div.grid.pair", cards));
}
