"""Designs that work in place in the host's SRAM."""

import os
from pathlib import Path

import pytest

import pqdse

KERNELS = Path(__file__).with_name("in_place.c")
SHARED = {"schedule": "static", "memory": "shared", "pipelining": True}
LIBERTY = os.environ.get("PQDSE_NANGATE45")


def row_of(top, soc="ibex", secrets=None, **settings):
    table = pqdse.evaluate(KERNELS, [{**SHARED, **settings}], top=top, soc=soc, secrets=secrets)
    return table.to_dict("records")[0]


def spec_of(top, folder, **settings):
    return pqdse.export_point(KERNELS, folder, {**SHARED, **settings}, top=top, soc="ibex", rtl=False)


@pytest.mark.parametrize(("ports", "interval"), [(4, 1), (2, 2), (1, 3)])
def test_streams_in_step_meet_no_conflict(ports, interval):
    assert 64 * interval < row_of("add", shared_ports=ports)["cycles"] <= 64 * interval + 8


@pytest.mark.parametrize(("lanes", "width"), [(2, 4), (4, 8), (8, 16)])
def test_neighbours_share_a_request(lanes, width):
    requests = 3 * 64 // lanes
    assert row_of("add", unroll=lanes, shared_ports=1, shared_width=width)["cycles"] <= requests + 3


def test_so_do_lanes_that_may_not_run():
    assert row_of("invert", unroll=8, shared_ports=1)["cycles"] < 2 * 10 + 8


def test_ports_that_meet_in_a_bank_stall(tmp_path):
    (soc := tmp_path / "narrow.yaml").write_text("extends: ibex\noffload: {sram_banks: 2}\n")
    assert row_of("add", str(soc), unroll=2, shared_width=4)["cycles"] >= 2 * 32
    assert row_of("add", unroll=2, shared_width=4)["cycles"] < 32 + 8
    with pytest.raises(pqdse.InputError, match="Lower shared_width to 4"):
        row_of("add", str(soc))


def test_ports_and_accesses_are_priced_but_the_sram_is_not():
    one, three = row_of("add", shared_ports=1), row_of("add")
    assert one["area_um2"] < three["area_um2"] == row_of("add", shared_ports=8)["area_um2"]
    assert three["mem_area_um2"] == 0 < three["mem_power_mw"]


def test_large_locals_and_tables_are_lent_by_the_driver(tmp_path):
    def places(**settings):
        return set(spec_of("shuffle", tmp_path, **settings)["sram"]["places"])

    assert places() == {"large", "table"}
    assert places(private_bytes=0) == places(**{"memory.small": "shared"}) == {"large", "small", "table"}
    assert places(private_bytes="1kB") == {"large"}  # which shares an access with `key`


def test_large_state_is_lent_too_unless_a_reset_must_reach_it():
    assert row_of("remember")["area_um2"] < row_of("remember", zeroisation="always")["area_um2"] / 5


def test_only_one_port_hides_an_address():
    assert row_of("shuffle", secrets=["key"], shared_ports=1)["constant_time"]
    assert not row_of("shuffle", secrets=["key"])["constant_time"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"memory.a": "cache"}, "both a cache and"), ({"schedule": "dataflow"}, "cannot model memory shared")],
)
def test_what_has_no_design_is_refused(settings, message):
    with pytest.raises(pqdse.InputError, match=message):
        row_of("add", **settings)


def test_the_rtl_follows_the_c_and_the_model(against_c):
    points = [("pack", {"unroll": 2, "shared_ports": 2}), ("shuffle", {"soc": "ibex", "shared_width": 4})]
    against_c([(KERNELS, top, {**SHARED, **settings}) for top, settings in points])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("top", "settings"),
    [
        ("add", {"unroll": 3, "memory.b": "dma"}),
        ("pack", {"unroll": 4, "shared_width": 16}),
        ("running_sum", {"unroll": 4}),
        ("copy_until_zero", {"unroll": 4}),
        ("shuffle", {"unroll": 3, "private_bytes": 0}),
        ("invert", {"unroll": 8, "shared_ports": 1}),
        ("remember", {}),
        ("add_to_globals", {"shared_ports": 8}),
    ],
)
def test_random_calls_touch_only_what_the_c_does(tmp_path, top, settings):
    spec = pqdse.export_point(KERNELS, tmp_path, {**SHARED, **settings}, top=top, soc="ibex", verify=True)
    found = spec["verification"]
    assert found["rtl_cycles"] == pytest.approx(found["model_cycles"], rel=0.02)


@pytest.mark.slow
def test_a_pointer_may_have_any_alignment(tmp_path):
    pqdse.export_point(KERNELS, tmp_path / "add", {**SHARED, "unroll": 4}, top="add", soc="ibex")
    (program := tmp_path / "odd.c").write_text("""#include <stdint.h>
#include <string.h>
void add(void *r, const void *a, const void *b);
int main(void) {
  static uint8_t bytes[512], before[512];
  for (int skew = 0; skew < 32; skew++) {
    for (int i = 0; i < 512; i++) before[i] = bytes[i] = (uint8_t)(i * 37 + skew);
    add(bytes + skew, bytes + 161, bytes + 320 + 2 * skew);
    for (int i = 0; i < 128; i += 2) {
      int16_t a, b;
      memcpy(&a, before + 161 + i, 2);
      memcpy(&b, before + 320 + 2 * skew + i, 2);
      a = (int16_t)(a + b);
      memcpy(before + skew + i, &a, 2);
    }
    if (memcmp(bytes, before, 512)) return 1;
  }
}
""")
    assert pqdse.cosim(tmp_path / "add", [program])[:2] == (0, 32)


@pytest.mark.slow
@pytest.mark.skipif(not LIBERTY, reason="PQDSE_NANGATE45 names no Liberty file")
def test_the_area_is_that_of_synthesis(tmp_path):
    spec = pqdse.export_point(KERNELS, tmp_path, SHARED, top="add", soc="ibex", liberty=LIBERTY, calls=1)
    found = spec["verification"]
    assert found["model_area_um2"] == pytest.approx(found["rtl_area_um2"], rel=0.1)
