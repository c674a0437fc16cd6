"""What each protection costs, from the study to the page."""

import pytest

import pqdse

SOURCE = """
#include <stdint.h>
void mix(uint32_t state[8]) {
  for (int round = 0; round < 40; round++)
    for (int i = 0; i < 8; i++) state[i] ^= state[(i + 1) % 8] & ~state[(i + 3) % 8] >> 1;
}
int main(void) {
  static uint32_t state[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  mix(state);
}
"""
ALONE = ["none", "zeroisation", "duplication", "recomputation"]


def study(folder, secrets, **space):
    (folder / "mix.c").write_text(SOURCE)
    kernel = {"sources": [str(folder / "mix.c")], "top": "mix", "secrets": secrets}
    space = {"memory": "dma", "pipelining": [False, True], **space}
    return pqdse.run(
        {"soc": "ibex", "kernels": {"mix": kernel}, "space": space}, folder / "run", report=False
    )


def test_a_required_protection_is_set_against_none(tmp_path, opened):
    run = pqdse.load(study(tmp_path, ["state"], masking=1, fault_detection="duplication").folder)
    rows = run.protection.set_index("protection")
    assert list(rows.index) == [*ALONE, "masking, order 1", "as chosen"]
    (chosen,) = run.points[run.points["point_id"] == rows["stands_for"].iloc[0]].itertuples()
    assert rows.loc["as chosen", "area_um2"] == chosen.area_um2
    bare = {"memory": "dma", "pipelining": chosen.pipelining}
    plain = pqdse.evaluate(tmp_path / "mix.c", bare, top="mix", soc="ibex").iloc[0]
    assert rows.loc["none", "area_um2"] == pytest.approx(plain["area_um2"])

    page = opened(run, width=390)
    cells = [row.split() for row in page.locator("#protection tbody tr").all_inner_texts()]
    assert cells[3][0] == "recomputation"
    assert cells[3][4:6] == [f"{2 * plain['cycles']:,}", "2.00×"]
    assert cells[4][-1] == f"{rows.loc['masking, order 1', 'random_bits']:,}"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#protection .link").click()
    assert chosen.point_id in page.inner_text("#detail")


def test_what_a_design_cannot_have_is_given_with_its_reason(tmp_path, opened):
    page = opened(study(tmp_path, ["state"], memory="shared"))
    *_, recomputation, masking = page.locator("#protection tbody tr").all_inner_texts()
    assert "Use `memory: dma`" in recomputation
    assert masking.startswith("masking, order 1")
    assert "mm²" in masking


def test_a_kernel_without_secrets_has_no_such_section(tmp_path, opened):
    assert opened(study(tmp_path, [])).locator("#protection").count() == 0


def test_no_design_is_pruned_by_a_weaker_one(tmp_path):
    space = {
        "fault_detection": ["none", "duplication", "recomputation"],
        "banks": [1, 2, 4, 8],
        "unroll": [1, 2],
    }
    points = study(tmp_path, [], **space).points.set_index("point_id")
    pruned = points[points["pruned_by"].notna()]
    assert len(pruned) > 0
    assert list(points.loc[pruned["pruned_by"], "fault_detection"]) == list(pruned["fault_detection"])
