"""What a point leaves open, and inputs that contradict the command or pass a limit."""

import pytest

import pqdse
from pqdse import InputError
from pqdse.design.limits import area_um2
from pqdse.design.point import make_point, point_id
from pqdse.explore.study import load_study

HALVE = """void halve(float v[8]) { for (int i = 0; i < 8; i++) v[i] /= 3; }
int main(void) { static float v[8]; halve(v); }
"""


def test_the_default_schedule_is_the_one_that_can_be_built(tmp_path, trace, capsys):
    def schedules(*arguments, **options):
        return list(pqdse.evaluate(*arguments, **options)["schedule"])

    assert schedules("mlkem_noise", [{}, {"schedule": "dataflow"}]) == ["static", "dataflow"]
    assert schedules("mlkem_noise", technology="aladdin-40nm") == schedules(trace("keccak")) == ["dataflow"]
    assert not capsys.readouterr().err
    (tmp_path / "halve.c").write_text(HALVE)
    assert schedules(tmp_path / "halve.c", top="halve") == ["dataflow"]
    assert "halve cannot be built" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("point", "options", "memory"),
    [
        ({}, {}, "dma"),
        ({}, {"soc": "ibex"}, "shared"),
        ({"shared_ports": 2}, {}, "shared"),
        ({"cache_ports": 2}, {"soc": "ibex"}, "cache"),
        ({"memory.out": "cache"}, {"soc": "ibex"}, "cache"),
        ({"schedule": "dataflow"}, {"soc": "ibex"}, "cache"),
        ({"schedule": "static"}, {"technology": "aladdin-40nm"}, "cache"),
    ],
)
def test_the_default_memory_is_the_socs_own_unless_another_is_implied(point, options, memory):
    (row,) = pqdse.evaluate("mlkem_uniform", [point], **options).to_dict("records")
    assert row["memory"] == memory
    assert all(row[name] == value for name, value in point.items())


def test_a_run_records_its_default_and_ids_keep_their_meaning(tmp_path):
    run = pqdse.run({"kernels": ["mlkem_noise"]}, tmp_path, report=False)
    assert run.manifest["study"]["kernels"]["mlkem_noise"]["space"] == [
        {"schedule": ["static"], "memory": ["dma"]}
    ]
    recorded = make_point({"schedule": "static", "memory": "dma"})
    assert list(run.points["point_id"]) == [point_id("mlkem_noise", recorded)]
    assert point_id("keccak", make_point({"schedule": "dataflow"})) == "ab1110cd2246ccc2"
    gates = run.points["area_kge"].item()
    assert len(pqdse.pick(run, max_area=f"{gates * 1.01}kGE")) == 3
    assert pqdse.pick(run, max_area=f"{gates * 0.99} kGE").empty


@pytest.mark.parametrize(("column", "other"), [("kernel", "fft512"), ("technology", "nangate45")])
def test_a_points_file_may_not_contradict_the_command(tmp_path, trace, column, other):
    path = tmp_path / "points.csv"
    path.write_text("Kernel,technology,unroll\nKECCAK,aladdin-40nm,1\n,,2\n")
    assert len(pqdse.evaluate(trace("keccak"), path)) == 2
    path.write_text(f"{column},unroll\n,1\n{other},2\n")
    with pytest.raises(InputError, match=f"line 3: this point is for the {column} '{other}'"):
        pqdse.evaluate(trace("keccak"), path)


@pytest.mark.parametrize("written", [500_000, "5e5", "0.5mm2", "0.5 mm²", "500000 µm²", "250kGE", "0.25 MGE"])
def test_an_area_is_read_in_any_unit(written):
    assert area_um2(written, lambda: 2) == pytest.approx(500_000)


def test_a_budget_takes_units():
    budget = load_study(
        {"kernels": ["keccak"], "budget": {"max_area": "100kGE", "max_power": "0.2W"}}
    ).settings.budget
    assert (budget.max_area, budget.max_power) == pytest.approx((79_800, 200))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (b"kernels: [keccak]\nbudget: {max_area: '0,3'}", "line 2: '0,3' is not a positive number"),
        (b"kernels: {k: {sources: ~nobody-at-all/a.c}}", "line 1: .*is not a file"),
        (b'kernels: {k: {sources: "a\\0.c"}}', "line 1: .*holds the character"),
        (b'kernels: [keccak]\nname: "a\\ud800"', "line 2: .*holds the character"),
        (b"kernels: [keccak]\r\n\r\nname: caf\xe9", "line 3: this is not UTF-8"),
        (b"space: &s [%s]\nkernels: {keccak: {space: *s}}" % (b"{unroll: 1}," * 1500), "limit is 10,000"),
        (b"kernels: [keccak]\nspace: [%s]" % (b"{unroll: {from: 1, to: 1500}}," * 1500), "200,000 values"),
    ],
    ids=["comma", "home", "nul", "surrogate", "latin-1", "crossed", "values"],
)
def test_a_bad_study_is_refused_with_its_line(tmp_path, text, complaint):
    (tmp_path / "study.yaml").write_bytes(text)
    with pytest.raises(InputError, match=complaint):
        load_study(tmp_path / "study.yaml")
