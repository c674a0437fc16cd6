"""The readable document and its block diagram. They know only the spec."""

import re
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from pqdse._engine import identifier
from pqdse.export.verilog import counted

_BOX_PITCH = 66


class Box(NamedTuple):
    y: int
    title: str
    detail: str


def _markdown(value: object) -> str:
    """A table cell or a phrase, in which the user's names stay text."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return re.sub(r"([\\`*<>\[\]|&!]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(str(value).split()))


def _column(boxes: list[tuple[str, str]]) -> list[Box]:
    return [Box(50 + _BOX_PITCH * row, *box) for row, box in enumerate(boxes)]


def _region(region: dict[str, Any]) -> tuple[str, str]:
    detail = counted(len(region["stages"]), "stage")
    if region["interval"]:
        detail += f", {counted(region['lanes'], 'lane')}, a pass every {counted(region['interval'], 'cycle')}"
    return region["name"], detail


def _memory(memory: dict[str, Any]) -> tuple[str, str]:
    banks = f"{counted(memory['banks'], 'bank')} of {counted(memory['ports'], 'port')}"
    return (
        f"{memory['name']} ({memory['storage']})",
        f"{memory['words']} × {memory['word_bits']} bits, {banks}",
    )


def _diagram(spec: dict[str, Any]) -> dict[str, Any]:
    if spec["schedule"]["buildable"]:
        parts = list(map(_region, spec["schedule"]["regions"]))
    else:
        parts = [(f"loop {each['label']}", counted(each["lanes"], "lane")) for each in spec["loops"]]
    stores = [_memory(each) for each in spec["memories"] if each["banks"]]
    if cache := spec["cache"]:
        shape = f"{counted(cache['ways'], 'way')}, {counted(cache['ports'], 'port')}"
        stores.append(
            (f"cache and {spec['tlb']['entries']}-entry TLB", f"{cache['bytes']} B, {shape}, to the bus")
        )
    if sram := spec["sram"]:
        widths = ", ".join(map(str, sram["port_bytes"]))
        stores.append((f"the host's SRAM, {sram['banks']} banks", f"ports of {widths} bytes"))
    parts = parts or [(spec["function"]["name"], "no loop")]
    return {
        "parts": _column(parts),
        "stores": _column(stores),
        "height": 60 + _BOX_PITCH * max(len(parts), len(stores)),
    }


def _comment(text: str) -> str:
    """For inside a C comment, which the user's names must not end."""
    return " ".join(text.replace("*/", "* /").replace("/*", "/ *").split())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("pqdse.export"),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["svg.jinja"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "md": _markdown,
        "counted": counted,
        "comment": _comment,
        "identifier": identifier,
    }
    return environment


def render_plain(template: str, /, **values: Any) -> str:
    return _environment().get_template(f"{template}.jinja").render(values)


def render(template: str, spec: dict[str, Any], **values: Any) -> str:
    name = identifier(spec["function"]["name"])
    return render_plain(template, **{**spec, "name": name, **values})


def documents(spec: dict[str, Any]) -> dict[str, str]:
    """Their text, by their paths."""
    text, diagram = spec["files"]["document"]
    return {text: render("spec.md", spec), diagram: render("block-diagram.svg", spec, **_diagram(spec))}
