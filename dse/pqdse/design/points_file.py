"""Points from a CSV file or from `--set`."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pqdse.base.csv_rows import find_header, read_records
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.base.text import MB, read_text
from pqdse.design.parameters import PARAMETERS, Value, is_parameter, parameter_of, parse_value, tidy_name
from pqdse.design.point import OPEN, Point, is_blank, make_point, point_of_row, settle
from pqdse.design.result import RESULT_COLUMNS, Row

MAX_BYTES = 256 * MB
_THOUSANDS = re.compile(r"(\d{1,3})[,.'\s](\d{3})")
_REMARKS = ("id", "name", "label", "description", "note", "notes", "comment", "comments", "remark", "remarks")
_LABELS = ("", "kernel", "backend", "technology", "point_id", *_REMARKS)
_CHECKED_LABELS = ("kernel", "technology")


class Listed(NamedTuple):
    """Points, and for messages the line that each came from."""

    points: list[Point]
    path: Path | None = None
    lines: Sequence[int] = ()
    given: Collection[str] = ()  # the parameters that the user named. The rest of a point is as in OPEN
    labels: Mapping[
        tuple[str, str], int
    ] = {}  # each kernel and technology named, and the first point to do so

    def place(self, index: int) -> str:
        return f"{self.path}, line {self.lines[index]}: " if self.path else ""


def parse_settings(assignments: Sequence[str]) -> dict[str, str]:
    """`name=value` pairs."""
    settings: dict[str, str] = {}
    for assignment in assignments:
        written, equals, value = assignment.partition("=")
        name = tidy_name(written)
        if not equals or not value.strip():
            raise InputError(f"--set {assignment}: write NAME=VALUE, such as unroll=4.")
        if name in settings:
            raise InputError(f"--set gives {name} twice. Keep one.")
        parse_value(name, value)
        settings[name] = value
    return settings


def _parse_cell(name: str, cell: str, delimiter: str) -> Value:
    """Spreadsheets write 2,5 and 2.048. No clock reaches a thousand, and no cache is two bytes."""
    if delimiter == ";" and parameter_of(name).type is float:
        cell = cell.replace(",", ".")
    elif name == "cache_size" and (grouped := _THOUSANDS.fullmatch(cell.strip())):
        cell = "".join(grouped.groups())
    return parse_value(name, cell) if cell.strip() else None


def _parameter_positions(header: Sequence[str]) -> dict[str, int]:
    """In a table of results other columns are expected. Elsewhere they are misspelt parameters."""
    names = [tidy_name(cell) for cell in header]
    if not any(is_parameter(name) or _resembles_parameter(name) for name in names):
        raise InputError("no row names a parameter. Start with a header, such as unroll,cache_size.")
    holds_results = any(name in RESULT_COLUMNS for name in names)
    positions: dict[str, int] = {}
    unknown: list[str] = []
    for position, name in enumerate(names):
        if name in positions:
            raise InputError(f"there are two columns named {name}. Keep one.")
        if name in RESULT_COLUMNS or name in _LABELS:
            continue
        if holds_results and not is_parameter(name) and not _resembles_parameter(name):
            unknown.append(name)
            continue
        parameter_of(name)
        positions[name] = position
    if unknown:
        tell(f"Ignoring columns that are not parameters: {', '.join(unknown)}")
    return positions


def _resembles_parameter(name: str) -> bool:
    from difflib import get_close_matches

    return bool(get_close_matches(name.partition(".")[0], PARAMETERS, cutoff=0.8))


def read_points(path: Path, settings: dict[str, str] | None = None) -> Listed:
    """One point for each row. An empty cell takes its value from `settings`, or else the default."""
    text = read_text(path, MAX_BYTES)
    header_line, delimiter = find_header(text[:MB], lambda cell: is_parameter(tidy_name(cell)))
    records = read_records(text, delimiter)
    base: Row = {
        **OPEN,
        **{name: parse_value(name, value) for name, value in (settings or {}).items()},
    }
    points: list[Point] = []
    lines: list[int] = []
    labels: dict[tuple[str, str], int] = {}
    line = 1
    try:
        line, header = next(records, (1, []))
        while line < header_line:
            if header[0].strip().isdigit() or sum(cell.strip().isdigit() for cell in header) > 1:
                raise InputError(f"values stand above the header on line {header_line}. Move them down.")
            line, header = next(records)
        # A column has few distinct cells, so each is parsed once.
        parsed: dict[str, Value] = {}
        columns = [(name, position, parsed.copy()) for name, position in _parameter_positions(header).items()]
        unnamed = [position for position, name in enumerate(header) if position and not name.strip()]
        labelled = [(name, at) for at, name in enumerate(map(tidy_name, header)) if name in _CHECKED_LABELS]
        for line, cells in records:
            if len(cells) != len(header) or unnamed:
                _check_width(cells, len(header), unnamed)
            point = base.copy()
            for name, position, parsed in columns:
                cell = cells[position]
                if cell not in parsed:
                    parsed[cell] = _parse_cell(name, cell, delimiter)
                if (value := parsed[cell]) is not None:
                    point[name] = value
            for name, position in labelled:
                labels.setdefault((name, cells[position].strip()), len(points))
            points.append(settle(point))
            lines.append(line)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, line {line}: {error}") from None
    return Listed(points, path, lines, {*(settings or {}), *(name for name, *_ in columns)}, labels)


def _check_width(cells: Sequence[str], width: int, unnamed: Sequence[int]) -> None:
    named = width - len(unnamed)
    if len(cells) < width - sum(position >= len(cells) for position in unnamed):
        raise InputError(
            f"{len(cells)} cells under {named} column names. Leave a cell empty for its default."
        )
    if any(cell.strip() for position, cell in enumerate(cells) if position >= width or position in unnamed):
        raise InputError("a value stands in a column that has no name. Look for a stray delimiter.")


def points_of_records(records: Iterable[Mapping[str, object]]) -> Listed:
    """One point for each dictionary. Rows of a results table may bring their other columns."""
    points: list[Point] = []
    given: set[str] = set()
    labels: dict[tuple[str, str], int] = {}
    for record in records:
        point = point_of_row(record, OPEN) if "status" in record else make_point(record, OPEN)
        written = {tidy_name(name): value for name, value in record.items() if not is_blank(value)}
        for name in written.keys() & _CHECKED_LABELS:
            labels.setdefault((name, str(written[name])), len(points))
        points.append(point)
        given |= written.keys()
    return Listed(points, given=given, labels=labels)
