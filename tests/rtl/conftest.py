import re
import subprocess
import sys
from pathlib import Path

import pytest

import pqdse
from pqdse.export.verilator import build_simulator
from pqdse.logic import tools

sys.path.insert(0, str(Path(__file__).parent))

TEMPLATES = Path(pqdse.__file__).parent / "export" / "templates"
MODULES = "|".join(
    [
        "core",
        "abi",
        "unit",
        r"registers(__\w+)?",
        *(path.name.split(".")[0] for path in TEMPLATES.glob("*/*.sv.jinja")),
    ]
)


@pytest.fixture
def against_c(tmp_path):
    """Export designs and run their own test benches, all in one Verilator build, since a build is slow.

    A design is (inputs, top, settings). Lint must be clean, and outputs must match at any alignment and under
    back-pressure. Without a cache the cycles must equal the model's. Returns the specs.
    """

    def run(designs):
        specs, rtl, benches = [], [], []
        for number, (inputs, top, settings) in enumerate(designs):
            folder = tmp_path / f"d{number}"
            point = {"schedule": "static", "memory": "scratchpad", **settings}
            soc = point.pop("soc", "paper")
            specs.append(spec := pqdse.export_point(inputs, folder, point, top=top, rtl=True, soc=soc))
            for kind, paths in (("rtl", rtl), ("testbench", benches)):
                for name in spec["files"][kind]:
                    module = rf"\b{spec['function']['name']}(?=_({MODULES})\b)"
                    text = re.sub(module, f"d{number}", (folder / name).read_text())
                    text = text.replace('"vectors/', f'"d{number}/vectors/').replace("$finish;", "ended = 1;")
                    text = text.replace("  longint total", "  bit ended = 0;\n  longint total")
                    text = text.replace("forever #1", "while (!ended) #1").replace(
                        '$display("', '$display("%m '
                    )
                    paths.append(re.sub(module, f"d{number}", name.split("/")[1]))
                    (tmp_path / paths[-1]).write_text(text)
        numbers = range(len(specs))
        instances = "".join(f"  d{number}_tb d{number}();\n" for number in numbers)
        (tmp_path / "all.sv").write_text(f"module all;\n{instances}endmodule\n")
        lint = tools.run(tools.verilator(), ["--lint-only", "-Wall", "-Wno-MULTITOP", *rtl], tmp_path)
        assert lint.returncode == 0, lint.stdout
        (tmp_path / "build").mkdir()
        simulator = build_simulator(tmp_path, ["all.sv", *rtl, *benches], tmp_path / "build")
        for options in (["+skew=1", "+noise=1"], ["+skew=59", "+noise=2"], []):
            command = [simulator, "+verilator+rand+reset+2", *options]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, (options, done.stdout)
        for number, spec in enumerate(specs):
            assert f".d{number} PASS" in done.stdout
            places = {each["storage"] for each in spec["memories"] if each["kind"] in ("argument", "global")}
            # The test bench, unlike the driver, lets one pointer serve the whole of an array that is shared.
            shares = any(each["role"] == "origin" for each in spec["interface"]["registers"])
            if places in ({"scratchpad"}, {"shared"}) or (places <= {"dma"} and not shares):
                cycles = int(re.search(rf"\.d{number} cycles: (\d+)", done.stdout)[1])
                mean = cycles / spec["vector_calls"]
                assert mean == pytest.approx(spec["targets"]["cycles"], abs=0.5), designs[number]
        return specs

    return run
