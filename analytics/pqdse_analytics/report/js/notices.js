// What the reader must know before trusting the page.

import { sum } from "./collections.js";
import { facts } from "./data.js";
import { box } from "./dom.js";
import { weightOf } from "./view.js";
import { counted, whole } from "./wording.js";

const countOf = (view, test) => sum(view.kernels, ({ rows }) => weightOf(rows.filter(test)));
const exactPage = () => [box("code", "pqdse report DIR --exact"), " writes a page that has them all."];

export function notices(view, unknownSettings) {
  // A climb finds out by trying which steps cannot be built.
  const failed = countOf(view, (row) => row.status === "failed" && !Object.hasOwn(facts.loopPlaces, row.kernel));
  const thinned = facts.shown < facts.total;
  const texts = [
    !facts.complete &&
      "This run is unfinished. The page shows only the points that were simulated so far, and every choice on it may change. Run the study again to resume it.",
    ...Object.entries(facts.failedChecks).map(
      ([kernel, said]) => `The self-check of ${kernel} failed, so its designs may compute the wrong thing: ${said}`,
    ),
    failed > 0 &&
      `${counted(failed, "point")} failed, and no choice here takes them into account. The last section has the reasons.`,
    thinned && [
      `This page holds every point of every front and a random part of the rest: ${whole(facts.shown)} of ${whole(facts.total)} points. Under a filter, counts are estimates. `,
      exactPage(),
    ],
    !thinned &&
      view.kernels.some(({ undecided }) => undecided) && [
        "The best within these filters may be a pruned design, which lost to others that they exclude. ",
        exactPage(),
      ],
    view.filtered &&
      facts.workloads.length > 0 &&
      !facts.timelines.length &&
      "This run stores only the sets that are best without filters, so a better one may exist within them. Run the study again to see it.",
    unknownSettings.length > 0 && `The address asks for what this page does not have: ${unknownSettings.join(", ")}.`,
  ];
  return texts.filter((text) => text).map((text) => box("p.notice", text));
}
