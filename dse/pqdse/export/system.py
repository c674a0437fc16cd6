"""Several hand-offs as one block: one control port, one data port, one interrupt and one driver."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from pqdse._engine import identifier
from pqdse.base.errors import InputError
from pqdse.base.owned_files import Content, OwnedFiles
from pqdse.export.documents import render_plain
from pqdse.export.hardware import Json
from pqdse.export.rtl_files import declared
from pqdse.export.rtl_ports import ALARM, Port, index_bits, obi_ports, sram_ports

FORMAT_VERSION = 1
SPEC = "system.json"
TOP = "pqdse_system"
DRIVER = "driver"
BASE = 0xE000_0000  # of the registers, unless the driver is compiled with another
_WORD_BYTES = 4


def folder_of(function: str) -> str:
    return f"members/{identifier(function)}"


def _require_one(what: str, values: Mapping[str, object], cure: str) -> None:
    if len(set(values.values())) > 1:
        listed = ", ".join(f"{kernel} has {value}" for kernel, value in values.items())
        raise InputError(f"one block has one {what}, but {listed}. {cure}")


def require_joinable(points: Sequence[Json], functions: Mapping[str, str], soc: str, bus: str) -> None:
    """What the members' rows can tell, before any of them is exported."""
    if bus != "obi":
        raise InputError(
            f"a set is joined only on OBI, and the bus of '{soc}' is {bus.upper()}. "
            "Run the study with `soc: ibex`, or export each design with --point."
        )
    for point in points:
        kernel = point["kernel"]
        if point["schedule"] != "static":
            raise InputError(
                f"the set's design of {kernel} is a dataflow point, which has no RTL. "
                "Run the study with `schedule: static`."
            )
        if any(value == "cache" for name, value in point.items() if name.partition(".")[0] == "memory"):
            raise InputError(
                f"the set's design of {kernel} has a cache, which is not in its RTL. "
                "Run the study with `memory: shared` or `dma`."
            )
        if twins := [
            each for each, name in functions.items() if name == functions[kernel] and each != kernel
        ]:
            raise InputError(
                f"the kernels {kernel} and {twins[0]} both replace '{functions[kernel]}'. "
                "Export the set of one workload with --workload."
            )
    clocks = {point["kernel"]: f"{point['clock_ns']:g} ns" for point in points}
    _require_one("clock", clocks, "Run the study with one `clock_ns`.")


def _member(spec: Json, offset: int) -> Json:
    interface = spec["interface"]
    return {
        "kernel": spec["kernel"],
        "point_id": spec["point_id"],
        "function": spec["function"]["name"],
        "entries": list(spec["entries"]),
        "name": identifier(spec["function"]["name"]),
        "folder": folder_of(spec["function"]["name"]),
        "offset": offset,
        "control_bits": _control_bits(spec),
        "moves": bool(interface["data_bytes"]),
        "shares": bool(spec["sram"]),
        "area_um2": spec["targets"]["area_um2"],
        "assumptions": len(spec["assumptions"]),
        "zeroises": bool(spec["protection"]["zeroisation_cycles"]),
        "has_alarm": ALARM._asdict() in interface["ports"],
    }


def _settle_entries(members: Sequence[Json]) -> None:
    """A function that two members have goes to the one with more entries, as in the model."""
    taken: set[str] = set()
    for member in sorted(members, key=lambda each: (-len(each["entries"]), each["kernel"])):
        member["left_to_others"] = sorted(taken.intersection(member["entries"]))
        taken.update(member["entries"])


def _control_bits(spec: Json) -> int:
    (bits,) = (port["width"] for port in spec["interface"]["ports"] if port["name"] == "s_obi_addr")
    return int(bits)


def compose(specs: Sequence[Json], gains: Sequence[Json], origin: Json) -> Json:
    """The spec of the block that joins these hand-offs."""
    widths = {each["kernel"]: each["interface"]["data_bytes"] for each in specs}
    widths = {kernel: width for kernel, width in widths.items() if width}
    named = {kernel: f"{width} bytes" for kernel, width in widths.items()}
    _require_one("data port", named, "Run the study with one `bus_width`.")
    page_bits, data_bytes = max(map(_control_bits, specs)), max(widths.values(), default=_WORD_BYTES)
    control_bits, address_bits = page_bits + index_bits(len(specs)), specs[0]["interface"]["address_bits"]
    members = [_member(each, number << page_bits) for number, each in enumerate(specs)]
    banks = next((each["sram"]["banks"] for each in specs if each["sram"]), None)
    _settle_entries(members)
    ports = [
        *(Port("input", "clk", 1), Port("input", "rst_n", 1), Port("output", "irq", 1)),
        *[ALARM] * any(each["has_alarm"] for each in members),
        *obi_ports("s_obi_", "input", control_bits, 8 * _WORD_BYTES),
        *obi_ports("m_obi_", "output", address_bits, 8 * data_bytes),
        *(sram_ports(banks, address_bits) if banks else []),
    ]
    sources = [
        f"{member['folder']}/{path}"
        for member, spec in zip(members, specs, strict=True)
        for path in spec["files"]["rtl"]
    ]
    return {
        "format_version": FORMAT_VERSION,
        "top": TOP,
        "clock_ns": specs[0]["targets"]["clock_ns"],
        "area_um2": sum(each["area_um2"] for each in members),
        "members": members,
        "system": list(gains),
        "interface": {
            "bus": "obi",
            "page_bits": page_bits,
            "control_bits": control_bits,
            "address_bits": address_bits,
            "data_bytes": data_bytes,
            "sram_banks": banks,
            "ports": [port._asdict() for port in ports],
        },
        "files": {
            "rtl": [*sources, f"rtl/{TOP}.sv"],
            "header": [f"{DRIVER}/{TOP}.h"],
            "driver": [f"{DRIVER}/{each['name']}.c" for each in members],
            "document": ["system.md"],
        },
        "provenance": origin,
    }


def _own_files(spec: Json) -> dict[str, str]:
    files, ports = spec["files"], declared(Port(**each) for each in spec["interface"]["ports"])
    drivers = zip(files["driver"], spec["members"], strict=True)
    return {
        files["rtl"][-1]: render_plain("system/block.sv", **spec, ports=ports),
        "rtl/files.f": "".join(f"{path}\n" for path in files["rtl"]),
        files["header"][0]: render_plain("system/driver.h", **spec, base=BASE),
        **{path: render_plain("system/member.c", **spec, member=member) for path, member in drivers},
        files["document"][0]: render_plain("system/spec.md", **spec),
        SPEC: json.dumps(spec, indent=1, ensure_ascii=False) + "\n",
    }


def write_system(spec: Json, draft: Path, out: OwnedFiles) -> None:
    """`draft` has the members' hand-offs, each in its `folder`."""
    copies: dict[str, Content] = {
        path.relative_to(draft).as_posix(): path
        for path in sorted(draft.rglob("*"))
        if path.is_file() and not path.name.startswith(".")
    }
    out.write({**copies, **_own_files(spec)}, last=SPEC, only=True)
