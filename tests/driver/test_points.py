import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pqdse.base.errors import InputError
from pqdse.base.text import write_csv
from pqdse.design.parameters import parse_value
from pqdse.design.point import make_point, point_id
from pqdse.design.points_file import parse_settings, read_points

CLEAN = [
    make_point({"unroll": 4, "pipelining": True, "cache_size": 2048, "clock_ns": 2.5}),
    make_point({"unroll": 2, "cache_size": 8192}),
]


def points_in(tmp_path, content, settings=None):
    path = tmp_path / "pöints file.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_points(path, settings).points


@pytest.mark.parametrize("written", [2048, 2048.0, "2KB", "2 kB", "2KiB", " 2k ", "2048 B", "2.048e3"])
def test_sizes_have_many_spellings(written):
    assert parse_value("cache_size", written) == 2048


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cache_sise": 1024}, "Did you mean 'cache_size'"),
        ({"cache_size": "3kB"}, "a power of two from 512 to 262144 bytes"),
        ({"unroll": 2.5}, "a whole number"),
        ({"unroll": True}, "a whole number"),
        ({"unroll": "1e999"}, "a whole number"),
        ({"clock_ns": "2,5"}, "decimal point"),
        ({"pipelining": 2}, "true or false"),
        ({"memory": "dram"}, "cache, scratchpad, dma or shared"),
        ({"clock_ns.loop": 2}, "cannot be set for one loop"),
        ({"cache_size": 512, "cache_assoc": 16}, "512 bytes cannot have 16 ways"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        make_point(settings)


def test_a_design_has_one_id():
    def identity(**settings):
        return point_id("k", make_point(settings))

    assert identity(unroll=1, clock_ns="10") == identity()
    assert identity(memory="dma", cache_size="8kB") == identity(memory="dma")
    cached_array = {"memory": "dma", "memory.a": "cache"}
    assert identity(**cached_array, cache_size="8kB") != identity(**cached_array)
    assert identity(unroll=4, **{"unroll.x": 1}) != identity(unroll=4)
    assert point_id("other", make_point({})) != identity()


@pytest.mark.parametrize(
    "content",
    [
        "unroll,pipelining,cache_size,clock_ns\n4,1,2048,2.5\n2,,8192,\n",
        "\ufeffunroll,pipelining,cache_size,clock_ns\r\n4,TRUE,2KB,2.5\r\n2,FALSE,8KB,10",
        "Unroll;Pipelining;Cache Size;CLOCK_NS\n;;;\n4;on;2 kB;2.5 ns\n\n2;off;8KiB;10\n;;;\n",
        'sep=;\nunroll;pipelining;cache_size;clock_ns;\n"4";"yes";2048;2,5;\n2;no;8192;10;\n',
        "# a remark\n unroll \t pipelining\tcache_size\tclock_ns\n4.0\t1\t2048\t2.5\n 2\t0 \t8192\t\n",
        ",kernel,unroll,pipelining,cache_size,clock_ns,cycles,peer_cpu_s\n0,k,4,1,2048,2.5,9,1\n1,k,2,0,8192,10,9,1\n",
        "May, again;;\nMemory\n;;\nunroll;pipelining;cache_size;clock_ns\n4;1;2.048;2,5\n2;0;8 192;10\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert points_in(tmp_path, content) == [point | {"schedule": None, "memory": None} for point in CLEAN]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("unrol,banks\n1,1\n", "line 1: .*Did you mean 'unroll'"),
        ("unrol,banks,cycles\n1,1,5\n", "Did you mean 'unroll'"),
        ("unroll,Unroll\n1,2\n", "two columns named unroll"),
        ("unroll,banks\n1,1\n\n1,x\n", "line 4: banks cannot be 'x'"),
        ("unroll,clock_ns\n1,2,5\n", "line 2: .*no name"),
        ("unroll,banks\n1\n", "line 2: 1 cells under 2"),
        ("", "no row names a parameter"),
        ("1,2\nunroll,banks\n4,4\n", "line 1: values stand above the header"),
        ("unroll\n1\n".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_bad_files_give_line_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        points_in(tmp_path, content)


def test_set_fills_what_the_file_leaves_open(tmp_path):
    points = points_in(tmp_path, "unroll,banks\n2,\n,4\n", parse_settings(["unroll=8", "memory=dma"]))
    assert [(p["unroll"], p["banks"], p["memory"]) for p in points] == [(2, 1, "dma"), (8, 4, "dma")]


@given(st.lists(st.sampled_from(["unroll", "banks", "cycles", "1", "2kB", "x", "# ", '"', *",;\t\n\r ."])))
def test_any_text_gives_points_or_a_message(tmp_path_factory, pieces):
    try:
        points = points_in(tmp_path_factory.getbasetemp(), "".join(pieces))
    except InputError as error:
        assert "line" in str(error)  # noqa: PT017
    else:
        assert all(point == make_point(point) for point in points)


@given(st.lists(st.text(st.sampled_from('=+-@,;"\n\r\ta1'), min_size=1), min_size=1, max_size=4))
def test_csv_keeps_text_as_text(names):
    stream = io.StringIO()
    write_csv(stream, ["name", "number", "empty"], [(name, -1.5, None) for name in names])
    rows = list(csv.reader(io.StringIO(stream.getvalue(), newline="")))[1:]
    assert [[name.removeprefix("'"), *rest] for name, *rest in rows] == [[name, "-1.5", ""] for name in names]
    assert not any(name[0] in "=+-@\t\r" for name, *_ in rows)
