"""The folder gmu/ of a hand-off, its part of the spec, and its verification."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.protection_price import sweep_rows
from pqdse.export.gmu import protocol
from pqdse.export.gmu.fields import Field, fields_of, streamed
from pqdse.export.hardware import Json
from pqdse.export.implementation import synthesised
from pqdse.export.rtl_files import core_ports, core_settings, private_banks, render
from pqdse.export.rtl_ports import Port, borrowed_ports
from pqdse.export.vectors import Vectors
from pqdse.export.verify import lint
from pqdse.export.verilator import build_simulator
from pqdse.logic import tools
from pqdse.logic.liberty import Library
from pqdse.program.compiler import MESSAGE_LINES
from pqdse.program.kernel import Kernel

STREAM_BITS = 32
_LENGTH_BITS = 16


def _stream_ports() -> list[Port]:
    ports = []
    for name in protocol.PORTS:
        valid = Port("input" if name.endswith("i") else "output", f"{name}_valid", 1)
        ports += [Port(valid.direction, f"{name}_data", STREAM_BITS), valid]
        ports.append(valid.reversed()._replace(name=f"{name}_ready"))
    return ports


def _borrowed_modules(delivery: Delivery) -> list[str]:
    """Those of rtl/ that it instantiates."""
    block = delivery.block
    parts = {"core", *(bank.kind for bank in private_banks(delivery)), *["zeroiser"] * block.zeroises}
    parts |= {"ram", "flops", "banks", "steering"} if block.moved else set()
    return [f"rtl/{delivery.name}_{part}.sv" for part in sorted(parts)]


def _modules(delivery: Delivery, fields: Sequence[Field], model_cycles: int) -> dict[str, str]:
    block, largest = delivery.block, max((each.size for each in fields), default=0)
    inner = [port for port in core_ports(delivery.design) if port.name not in ("reset", "start")]
    values = {
        "stream_ports": _stream_ports(),
        "codes": protocol.CODES,
        "end_of_type": protocol.END_OF_TYPE,
        "segment_bytes": protocol.SEGMENT_BYTES,
        "fields": fields,
        "count_bits": max(largest.bit_length(), _LENGTH_BITS),
        "inner": inner + [port for each in block.moved for port in borrowed_ports(each)],
        "core_settings": core_settings(delivery),
        "private_banks": list(private_banks(delivery)),
        "patience": min(20 * model_cycles + largest + 2 * sweep_rows(block) + 1000, 2**31 - 2),
    }
    parts = ("streams", "gmu", "gmu_tb")
    return {f"gmu/{delivery.name}_{part}.sv": render(delivery, f"gmu/{part}.sv", **values) for part in parts}


def gmu_files(
    delivery: Delivery, kernel: Kernel, streams: Mapping[str, str], vectors: Vectors, model_cycles: int
) -> tuple[Json, dict[str, str]]:
    """Its part of the spec, and the text of its files by their paths."""
    delivery = delivery._replace(block=streamed(delivery.block))
    fields = fields_of(delivery, kernel, streams)
    modules = _modules(delivery, fields, model_cycles)
    *sources, testbench = [*_borrowed_modules(delivery), *modules]
    answers = {f"gmu/KAT/{port}.txt": text for port, text in protocol.known_answers(fields, vectors).items()}
    spec = {
        "fields": [{"name": each.symbol, "port": each.port, "bytes": each.size} for each in fields],
        "rtl": sources,
        "testbench": testbench,
        **dict.fromkeys(("rtl_cycles", "rtl_area_um2", "meets_clock")),
    }
    return spec, {**modules, **answers, "gmu/files.f": "".join(f"{path}\n" for path in [*sources, testbench])}


def measure_gmu(delivery: Delivery, gmu: Json, texts: Mapping[str, str], library: Library) -> Json:
    found = synthesised(delivery, {path: texts[path] for path in gmu["rtl"]}, library, "gmu")
    meets_clock = None if found.slack_ns is None else found.slack_ns >= 0
    return {"rtl_area_um2": round(found.area_um2, 1), "meets_clock": meets_clock}


def verify_gmu(folder: Path, spec: Json, verification: Json) -> Json:
    """Lint it and run its known answers, with and without stalls. Adds to the block's `verification`."""
    gmu, failures = spec["gmu"], []
    warnings = lint(folder, gmu["rtl"])
    with TemporaryDirectory(prefix="pqdse-verilator-") as build:
        simulator = build_simulator(folder, [*gmu["rtl"], gmu["testbench"]], Path(build))
        for noise in (["+noise=1"], []):
            done = tools.run(simulator, ["+verilator+rand+reset+2", "+verilator+seed+1", *noise], folder)
            if done.returncode or not (passed := re.search(r"cycles: (\d+)\nPASS", done.stdout)):
                failures = [
                    "The GMU interface's test bench fails.",
                    *done.stdout.splitlines()[:MESSAGE_LINES],
                ]
                break
            gmu["rtl_cycles"] = round(int(passed[1]) / spec["vector_calls"])
    return verification | {
        "lint_clean": verification["lint_clean"] and not warnings,
        "outputs_match": verification["outputs_match"] and not failures,
        "messages": [*verification["messages"], *warnings, *failures],
    }
