"""Reading a results folder, and the steps by which a run changes it."""

import shutil
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.base.owned_files import OwnedFiles
from pqdse.results import inputs
from pqdse.results.columns import join_points
from pqdse.results.files import UNFINISHED, read_table, write_json, write_table
from pqdse.results.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    PROGRESS,
    Manifest,
    home_of,
    locked,
    own_run_id,
    read_manifest,
)
from pqdse.results.migration import with_design_columns
from pqdse.results.parts import Parts
from pqdse.results.run import Run

REPORT = "report.html"
_TABLES = ("points", "system", "profile", "buildable", "protection")
# Tables that `pqdse confirm` adds to a finished run, and the columns that tell their rows apart.
_CONFIRMED = {"confirmed": ["point_id"], "confirmed_system": ["workload", "designs"]}
# A table that lacks one of these was saved by another program, in place of ours.
_ESSENTIAL = {
    "points": ("point_id", "kernel", "status", "cycles", "latency_ns", "power_mw", "energy_nj", "area_um2"),
    "system": ("workload", "designs", "baseline_cycles", "system_cycles", "speedup", "area_um2"),
}
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Whole numbers and switches keep their type when some are missing."""
    frame: pd.DataFrame = table.to_pandas(types_mapper=_NULLABLE.get, split_blocks=True, use_threads=False)
    return frame


def from_frame(frame: pd.DataFrame) -> pa.Table:
    return pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()


def _tables(folder: Path, manifest: Manifest) -> dict[str, pa.Table]:
    """While a run is unfinished its points are what it has simulated so far."""
    names = [name for name in (*manifest["tables"], *_CONFIRMED) if (folder / f"{name}.parquet").exists()]
    tables = {name: read_table(folder / f"{name}.parquet") for name in names}
    for name, table in tables.items():
        if lost := [column for column in _ESSENTIAL.get(name, ()) if column not in table.column_names]:
            raise InputError(
                f"{folder / name}.parquet has no column '{lost[0]}'. Move it away, and run its study again."
            )
    if "points" not in tables:
        tables["points"] = join_points([Parts(folder, key).read() for key in manifest["parts"].values()])
    return tables


def load(directory: str | Path) -> Run:
    """The tables of a run, finished or not, as DataFrames."""
    folder = Path(directory)
    manifest = read_manifest(folder)
    for name in manifest["tables"]:
        if not (folder / f"{name}.parquet").exists():
            raise InputError(f"{folder} has lost {name}.parquet. Run its study again, which makes it anew.")
    frames = {name: to_frame(table) for name, table in _tables(folder, manifest).items()}
    return Run(manifest["name"], manifest, **frames, folder=folder)


def own_files(folder: Path) -> OwnedFiles:
    """The tables and the report, as pqdse wrote them. Format 1 kept no ledger, so its manifest must do."""
    files = OwnedFiles(folder, "run")
    if not files.ledger.exists() and (folder / MANIFEST).exists():
        manifest = read_manifest(folder)
        if manifest["format_version"] == 1:
            names = [REPORT, *(f"{name}.parquet" for name in (*manifest["tables"], *_CONFIRMED))]
            files.adopt({name: folder / name for name in names if (folder / name).is_file()})
    return files


def check_writable(folder: Path) -> None:
    """Refuse a folder in which a run would replace the user's own files, or their edits."""
    if folder.is_file():
        raise InputError(f"{folder} is a file. --out names a folder for the results.")
    names = [REPORT, *(f"{name}.parquet" for name in (*_TABLES, *_CONFIRMED))]
    if (folder / MANIFEST).exists():
        read_manifest(folder)
    else:
        names += [PROGRESS, "parts", "superseded"]
    own_files(folder).check(names)


def begin(folder: Path, description: Manifest) -> Manifest:
    """Mark the folder, whose lock the caller holds, as that of an unfinished run of this study."""
    earlier = read_manifest(folder) if (folder / MANIFEST).exists() else None
    if earlier and (changed := _no_longer_valid(earlier, description)):
        kept = _supersede(folder, earlier)
        tell(f"Changed or gone since the last run: {', '.join(changed)}. Its results are now in {kept}.")
    if files := description.get("inputs"):
        _copy_inputs(folder, files)
    manifest = {
        "format_version": FORMAT_VERSION,
        "run_id": _run_id(folder, earlier, description),
        "home": home_of(folder),
        "complete": False,
        "started": _now(),
        "finished": None,
        "tables": [],
        **description,
    }
    write_json(folder / MANIFEST, manifest)
    own_files(folder).remove([REPORT])
    return manifest


def _copy_inputs(folder: Path, files: inputs.Inputs) -> None:
    if (copies := inputs.copies(files)) or (folder / inputs.FOLDER).exists():
        OwnedFiles(folder / inputs.FOLDER, "inputs").write(copies, only=True)
    for name in files["directories"] if copies else ():
        inputs.in_copy(files, folder, name).mkdir(parents=True, exist_ok=True)


def finish(folder: Path, manifest: Manifest, tables: Mapping[str, pa.Table]) -> None:
    files = own_files(folder)
    for name, table in tables.items():
        write_table(folder / f"{name}.parquet", table, files)
    write_json(folder / MANIFEST, manifest | {"complete": True, "finished": _now(), "tables": list(tables)})
    files.remove(f"{name}.parquet" for name in _TABLES if name not in tables)


def add_confirmed(directory: str | Path, rows: pd.DataFrame, table: str = "confirmed") -> None:
    """Keep rows from the sign-off simulator. They take the place of earlier ones for the same points."""
    path = Path(directory) / f"{table}.parquet"
    with locked(path.parent):
        files = own_files(path.parent)
        files.check([path.name])
        if path.exists():
            earlier = with_design_columns(to_frame(read_table(path)))
            rows = pd.concat([earlier, rows]).drop_duplicates(_CONFIRMED[table], keep="last")
        write_table(path, from_frame(rows), files)


def _run_id(folder: Path, earlier: Manifest | None, description: Manifest) -> str:
    """A folder of format 1 may be a copy for all that is known, so only the same study keeps its id."""
    if earlier and ("home" in earlier or earlier["study"] == description["study"]):
        return own_run_id(folder, earlier)
    return uuid.uuid4().hex


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _no_longer_valid(earlier: Manifest, description: Manifest) -> list[str]:
    kernels = [name for name, key in earlier["parts"].items() if description["parts"].get(name) != key]
    before, now = earlier.get("inputs"), description.get("inputs")
    return kernels or (inputs.differ(before, now) if before and now else [])


def _supersede(folder: Path, manifest: Manifest) -> Path:
    """Copy the run into a folder of its own, which every command can read."""
    staging = folder / "superseded" / UNFINISHED
    shutil.rmtree(staging, ignore_errors=True)
    tables = _tables(folder, manifest)
    files = OwnedFiles(staging, "run")
    for name, table in tables.items():
        write_table(staging / f"{name}.parquet", table, files)
    listed = [name for name in tables if name not in _CONFIRMED]
    identity = {"run_id": uuid.uuid4().hex, "home": home_of(staging)}
    write_json(staging / MANIFEST, manifest | identity | {"tables": listed})
    if (folder / REPORT).exists():
        files.write({REPORT: folder / REPORT})
    if (folder / inputs.FOLDER).exists():
        shutil.copytree(folder / inputs.FOLDER, staging / inputs.FOLDER)
    numbers = [int(path.name) for path in staging.parent.iterdir() if path.name.isdecimal()]
    kept = staging.rename(staging.with_name(str(max(numbers, default=0) + 1)))
    own_files(folder).remove(f"{name}.parquet" for name in _CONFIRMED)
    return kept
