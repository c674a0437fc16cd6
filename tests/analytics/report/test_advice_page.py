"""The page of a run that `advise` made, against Python's answers."""

from pathlib import Path

import pytest

import pqdse
from pqdse.api.export_system import recommended_set
from pqdse_analytics.advice import describe_advice

TOY = Path(__file__).parents[2] / "advice" / "toy.c"
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=[{"weights": {"seal": 3}}, {"max_time": 12_000}])
def advised(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("advice")
    return pqdse.advise(
        TOY, ["seal", "unseal"], soc="ibex", max_area="22kGE", points=40, out=folder, **request.param
    )


@pytest.mark.parametrize("address", ["", "#answer?area=22kGE"])
def test_the_page_gives_the_commands_advice(advised, opened, address):
    page, rows = opened(advised, address), recommended_set(advised.folder, None).rows
    for row in rows:
        text = page.locator(f".operation[data-workload={row['workload']}]").inner_text()
        assert f"{row['baseline_cycles']:,} → {row['system_cycles']:,} cycles" in text
    assert page.locator(".moved").count() >= len(rows)
    assert "It draws random bytes" in page.locator(".call[data-function=seal]").inner_text()
    assert address or page.locator(".next").inner_text() in describe_advice(advised)


def test_a_phone_needs_no_scrolling_sideways_and_a_limit_changes_the_tree(advised, opened):
    least = advised.points.groupby("kernel")["area_um2"].min()
    page = opened(advised, f"#answer?area={least['permute'] + 1:.0f}um2", width=390)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert "hardware" in page.locator(".call[data-function=permute]").first.inner_text()
    assert "hardware" not in page.locator(".call[data-function=digest]").first.inner_text()
