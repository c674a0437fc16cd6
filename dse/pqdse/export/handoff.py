"""Write everything that an RTL team needs for one design point into one folder."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pqdse import __version__
from pqdse._engine import StaticOutcome
from pqdse.accelerator import native_design
from pqdse.accelerator.block.model import Delivery
from pqdse.accelerator.block.plan import CoreBoundary, Use
from pqdse.accelerator.static.model import StaticModel
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.base.owned_files import OwnedFiles
from pqdse.design.model import Model
from pqdse.design.point import Point, point_id, shown
from pqdse.design.result import Result, one_call
from pqdse.export import boundary, hardware
from pqdse.export.cosim.random_calls import Trial
from pqdse.export.documents import documents
from pqdse.export.driver import driver_files, driver_paths
from pqdse.export.gmu.files import gmu_files, measure_gmu, verify_gmu
from pqdse.export.hardware import Json
from pqdse.export.implementation import implementation_files, measure_block, model_cost
from pqdse.export.leakage import LeakageTest, measure_leakage
from pqdse.export.masking import with_shares
from pqdse.export.protection import protection_spec
from pqdse.export.rtl_files import ports, register_description, rtl_files
from pqdse.export.testbench import testbench_files
from pqdse.export.vectors import golden_vectors
from pqdse.export.verify import conclude, simulate
from pqdse.host.joint import entry_definitions
from pqdse.logic.liberty import Library
from pqdse.program.compiler import LLVM_VERSION
from pqdse.program.traces import load_trace

FORMAT_VERSION = 2
SPEC = "spec.json"
SCHEMA = Path(__file__).with_name("spec.schema.json")
_HEADLINE = ("cycles", "latency_ns", "energy_nj", "power_mw", "area_um2")


class Subject(NamedTuple):
    model: Model  # of the point's own schedule
    static: StaticModel  # which describes the kernel's code and arrays for either schedule
    point: Point
    system: Sequence[Json] = ()  # its gain in each workload
    origin: Mapping[str, object] = {}  # the run and pick that it comes from
    streams: Mapping[str, str] | None = None  # to add GMU's interface: those that the user names


class Checks(NamedTuple):
    trial: Trial
    liberty: Library | None  # to synthesise with
    leakage: LeakageTest | None = None


class _Static(NamedTuple):
    delivery: Delivery
    row: Result
    outcome: StaticOutcome


def _static(model: StaticModel, point: Point) -> _Static:
    row, outcome = model.simulate(point)
    return _Static(model.delivery(point), row, outcome)


def _given(values: Mapping[str, object]) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _schedule(subject: Subject, static: _Static | None) -> Json:
    """A dataflow design decides at run time, so the stages given for it are its nearest static point's."""
    model, point = subject.static, subject.point
    schedule: Json = {"kind": point["schedule"], "buildable": static is not None, "nearest_static": None}
    if static is None:
        nearest = {**point, "schedule": "static"}
        found: Json = {
            "point_id": point_id(model.kernel.name, nearest),
            "parameters": _given(shown(nearest)),
        }
        try:
            static = _static(model, nearest)
            found |= {"results": {name: one_call(static.row)[name] for name in _HEADLINE}, "refusal": None}
        except InputError as error:
            found |= {"results": None, "refusal": str(error)}
        schedule["nearest_static"] = found
    schedule["regions"] = hardware.regions_of(static.delivery.design, static.outcome.passes) if static else []
    return schedule


def _provenance(subject: Subject) -> Json:
    model, kernel = subject.static, subject.static.kernel
    sources = [kernel.directory / source for source in kernel.sources]
    return {
        "pqdse": __version__,
        "llvm": LLVM_VERSION,
        "technology": model.technology.name,
        "soc": model.soc.name,
        "fingerprint": subject.model.fingerprint,
        "sources": [{"file": each.name, "sha256": sha256(each.read_bytes()).hexdigest()} for each in sources],
        "cflags": list(kernel.cflags),
        "args": list(kernel.args),
        "secrets": None if kernel.secrets is None else list(kernel.secrets),
        "traced_calls": model.invocations,
        "failed_check": model.trace.failed_check or None,
        **subject.origin,
    }


def _compose(subject: Subject, static: _Static | None, *, rtl: bool) -> tuple[Json, dict[str, str]]:
    """The spec, and the text of the RTL, driver and vectors by their paths."""
    model, point = subject.static, subject.point
    analysis, shape = model.analysis, model.shape(point)
    code, memories = analysis.code, shape.memories
    memory = native_design.memory_design(code.arrays, point, model.soc)
    if static:
        block = static.delivery.block
        used, unroll, row = static.delivery.design.core.used, static.delivery.design.lanes, static.row
        operators = hardware.built_operators(static.delivery.design)
    else:
        used = [array for array, grain in enumerate(analysis.access_grain) if grain]
        uses = tuple(Use(array, loaded=True, stored=array in analysis.stored) for array in used)
        block = model.blocks.planner.plan(memories, CoreBoundary(uses), memory.bus_width)
        unroll, row = (
            [
                min(lanes, loop.trip_count or lanes)
                for lanes, loop in zip(shape.unroll, code.loops, strict=True)
            ],
            subject.model.evaluate([point])[0],
        )
        prices = model.gate_level.prices(model.program, shape.clock_ns)
        operators = hardware.source_operators(code, model.program, unroll, prices)
    listed = hardware.memories_of(analysis, memories, used, block)
    cache, tlb = hardware.cache_of(memory, model.soc)
    has_cache = any(memories[array].cached for array in used)
    statics = block.sram.statics(code.arrays) if block.sram else b""
    vectors = golden_vectors(
        load_trace(model.kernel, inline=True, values=True), analysis, memories, used, statics
    )
    built: dict[str, dict[str, str]] = {kind: {} for kind in ("rtl", "registers", "synthesis", "testbench")}
    if static and rtl:
        built["rtl"], built["registers"] = rtl_files(static.delivery), register_description(static.delivery)
        built["synthesis"] = implementation_files(static.delivery, built["rtl"])
        built["testbench"] = testbench_files(static.delivery, vectors, sum(static.outcome.cycles))
    gmu, gmu_texts = None, dict[str, str]()
    if subject.streams is not None:
        if not (static and rtl):
            raise InputError("the GMU interface is RTL, so it needs `schedule=static`, and no --no-rtl.")
        cycles = sum(static.outcome.cycles)
        gmu, gmu_texts = gmu_files(static.delivery, model.kernel, subject.streams, vectors, cycles)
    interface = hardware.interface_of(block, ports(static.delivery) if static else [])
    spec: Json = {
        "$schema": SCHEMA.name,
        "format_version": FORMAT_VERSION,
        "kernel": model.kernel.name,
        "point_id": point_id(model.kernel.name, point),
        "function": boundary.function_of(model.program, code.place_of(0)),
        "entries": entry_definitions(model.kernel),
        "windows": boundary.windows_of(model.program),
        "assumptions": boundary.assumptions_of(model.program),
        "notes": list(model.program.notes),
        "parameters": _given(shown(point)),
        "targets": {"clock_ns": shape.clock_ns, **_given({**one_call(row), "status": None})},
        "system": list(subject.system),
        "operators": operators,
        "loops": hardware.loops_of(code, unroll),
        "schedule": _schedule(subject, static),
        "memories": listed,
        "cache": cache if has_cache else None,
        "tlb": tlb if has_cache else None,
        "sram": hardware.sram_of(block, memories, statics),
        "interface": interface,
        "protection": protection_spec(block),
        "gmu": gmu,
        "masking": None,
        "vector_calls": vectors.calls,
        "files": {
            "schema": [SCHEMA.name],
            "document": ["spec.md", "block-diagram.svg"],
            **driver_paths(model.program),
            "inputs": [each.path for each in vectors.given],
            "expected": [each.path for each in vectors.expected],
            **{kind: list(files) for kind, files in built.items()},
        },
        "verification": None,
        "provenance": _provenance(subject),
    }
    if static and model.masking:
        spec = with_shares(spec, model.masking, static.delivery)
    texts = {path: text for files in built.values() for path, text in files.items()}
    return spec, {
        **texts,
        **gmu_texts,
        **driver_files(spec),
        **{each.path: each.text for each in vectors.files},
    }


def _announce(spec: Json) -> None:
    if spec["provenance"]["failed_check"]:
        tell("The program's own check failed when it was traced. The spec says so.")
    if spec["assumptions"]:
        tell(
            "The hardware assumes the following. A call that breaks a numbered one ends with an error status."
        )
    for each in spec["assumptions"]:
        tell(f"  {each['code'] or '-':>2}  {each['place']}: {each['text']}")


def _explain_missing_rtl(spec: Json, out: Path, *, rtl: bool | None, verify: bool) -> None:
    refusal = spec["schedule"]["nearest_static"]["refusal"]
    cure = "Add `--set schedule=static` for the nearest."
    message = f"This is a dataflow point, so {out} has its spec but no RTL. Only a static point has RTL. " + (
        f"It has no static point either: {refusal}" if refusal else cure
    )
    if verify or (rtl and refusal):
        raise InputError(message)
    if rtl is not False:
        tell(message)


def _verification(
    model: StaticModel, static: _Static, spec: Json, texts: Mapping[str, str], checks: Checks
) -> Json:
    with TemporaryDirectory(prefix="pqdse-export-") as draft:
        OwnedFiles(Path(draft), "export").write(texts)
        simulated = simulate(Path(draft), spec, model.kernel, checks.trial, static.outcome.cycles)
        if spec["gmu"]:
            simulated = verify_gmu(Path(draft), spec, simulated)
    delivery, gates = static.delivery, model.gate_level.gates
    if spec["gmu"] and checks.liberty:
        spec["gmu"] |= measure_gmu(delivery, spec["gmu"], texts, checks.liberty)
    sources = {path: texts[path] for path in spec["files"]["rtl"]}
    kinds = {each.memory.storage for each in delivery.block.moved}
    return {
        **simulated,
        "cycles_comparable": len(kinds) < 2 and not spec["cache"],
        "rtl_area_um2": None,
        "leakage_max_t": None,
        "model_area_um2": model_cost(delivery, gates).area_um2,
        **(measure_block(delivery, sources, gates, checks.liberty) if checks.liberty else {}),
    }


def write_export(subject: Subject, out: Path, *, rtl: bool | None, checks: Checks | None) -> Json:
    """Nothing in `out` changes until the whole export is ready. With `rtl=None` it has any RTL there is."""
    folder = OwnedFiles(out, "export")
    folder.check([SPEC])
    subject.model.check(subject.point)
    if checks and checks.leakage:
        checks.leakage.check(subject.static.kernel)
    subject = subject._replace(static=subject.static.of(subject.point))
    static = _static(subject.static, subject.point) if subject.point["schedule"] == "static" else None
    spec, texts = _compose(subject, static, rtl=checks is not None or rtl is not False)
    if static and checks:
        spec["verification"] = _verification(subject.static, static, spec, texts, checks)
        if checks.leakage:
            spec["verification"] |= measure_leakage(subject.static, subject.point, checks.leakage)
    listing = json.dumps(spec, indent=1, ensure_ascii=False) + "\n"
    folder.write({**texts, **documents(spec), SCHEMA.name: SCHEMA, SPEC: listing}, last=SPEC, only=True)
    if static:
        _announce(spec)
    else:
        _explain_missing_rtl(spec, out, rtl=rtl, verify=checks is not None)
    if checks:
        conclude(spec["verification"], checks.trial)
    return spec
