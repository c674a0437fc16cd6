"""Reading the user's text files and writing CSV."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, repeat
from pathlib import Path
from typing import TextIO

from pqdse.base.errors import InputError

MB = 1 << 20
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ROWS_AT_ONCE = 8192
_UNUSABLE = re.compile("[\0\ud800-\udfff]").search
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]').search
_SWITCHES = {
    **dict.fromkeys(("true", "on", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "off", "no", "n", "0", "0.0"), False),
}


def parse_switch(text: str) -> bool | None:
    return _SWITCHES.get(text.strip().lower())


def read_text(path: Path, limit: int = 16 * MB) -> str:
    """UTF-8 with or without a byte-order mark, and with any line ending. Pipes work too."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // MB} MB.")
    if b"\0" in content:
        raise InputError(f"{path} is not UTF-8 text: it has zero bytes, as UTF-16 does. Save it as UTF-8.")
    try:
        return io.StringIO(content.decode("utf-8-sig"), newline=None).read()
    except UnicodeDecodeError as error:
        line = len((error.object[: error.start] + b".").splitlines())
        raise InputError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def check_printable(text: str) -> str:
    """An escape in YAML, or a caller in Python, can give characters that no name, path or file can hold."""
    if found := _UNUSABLE(text):
        raise InputError(f"{text[:60]!a} holds the character {found[0]!a}. Remove it.")
    return text


def user_path(written: str | Path) -> Path:
    """With ~ expanded. An unknown user's name stays, and the file is then not found."""
    if "\0" in str(written):
        check_printable(str(written))
    return Path(os.path.expanduser(written))  # noqa: PTH111  # Path.expanduser raises RuntimeError


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell


def _csv_cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return str(value).lower()
    text = as_text(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES(text) else text


def _csv_cells(column: Sequence[object]) -> Iterator[str]:
    if column and column[0] == column[-1] and column.count(column[0]) == len(column):
        return repeat(_csv_cell(column[0]), len(column))
    values = set(column)
    cell = repr if set(map(type, values)) <= {int, float} else _csv_cell
    return map(dict(zip(values, map(cell, values), strict=True)).__getitem__, column)


def _write_lines(stream: TextIO, columns: Iterable[Sequence[object]]) -> None:
    """Columns repeat their values, so formatting each value once is much quicker than `csv.writer`."""
    lines = map(",".join, zip(*map(_csv_cells, columns), strict=True))
    while block := list(islice(lines, _ROWS_AT_ONCE)):
        stream.write("\n".join(block) + "\n")


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    stream.write(",".join(_csv_cells(columns)) + "\n")
    remaining = iter(rows)
    while block := list(islice(remaining, _ROWS_AT_ONCE)):
        _write_lines(stream, zip(*block, strict=True))


def write_csv_by_column(stream: TextIO, table: Mapping[str, Sequence[object]]) -> None:
    write_csv(stream, list(table), ())
    _write_lines(stream, table.values())
