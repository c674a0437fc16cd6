"""All that can fail on bad input, done before the results folder is touched."""

import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pqdse.base.cache import files_read
from pqdse.base.errors import InputError
from pqdse.base.messages import tell
from pqdse.explore.kernel_defaults import KernelDefaults
from pqdse.explore.models import open_model
from pqdse.explore.runner.subject import Plan, Subject
from pqdse.explore.study import Study
from pqdse.results.inputs import Inputs, describe
from pqdse.soc.preset import load_soc, soc_files
from pqdse.system.attached import AttachedEvaluator
from pqdse.system.timeline import Timeline
from pqdse.technology import load_technology

if TYPE_CHECKING:
    from pqdse.system.workloads import System


@dataclass(frozen=True)
class Prepared:
    study: Study
    subjects: dict[str, Subject]
    system: "System | None" = None
    inputs: Inputs | None = None

    def plan(self, kernel: str, whole: bool) -> Plan:
        """Check and list the whole space, or else just enough points to try every value."""
        subject = self.subjects[kernel]
        try:
            return subject.plan(range(subject.space.size) if whole else subject.space.along_each_axis(), True)
        except InputError as error:
            raise self.study.document.error(["kernels", kernel], error) from None

    @property
    def failed_checks(self) -> dict[str, str]:
        """What each kernel's `main` said, where it did not exit with 0."""
        said = {name: subject.evaluator.failed_check for name, subject in self.subjects.items()}
        return {name: text for name, text in said.items() if text}

    @property
    def timelines(self) -> list[Timeline]:
        return list(self.system.timelines.values()) if self.system else []


def _system(study: Study, jobs: int) -> "System | None":
    if not study.workloads:
        return None
    if study.backend != "embedded":
        tell(
            "Workload rows need the embedded back end. `pqdse confirm` runs whole workloads in gem5-Aladdin."
        )
        return None
    from pqdse.system.workloads import System

    return System(list(study.workloads.values()), study.kernels, load_soc(study.soc), jobs)


def prepare(study: Study, jobs: int, gem5_aladdin: Path | None = None) -> Prepared:
    """Trace the kernels and time the workloads. Both are cached."""
    began = time.time_ns()
    with files_read() as paths:
        subjects, system = _subjects(study, jobs, gem5_aladdin)
    paths |= {source for program in study.programs for source in program.sources}
    paths |= {Path(document.label) for document in soc_files(study.soc)}
    paths |= set(load_technology(study.technology).folder.iterdir())
    inputs = describe(paths, [study.directory, *(program.directory for program in study.programs)])
    for path in paths:
        if path.is_file() and began < path.stat().st_mtime_ns <= time.time_ns():
            raise InputError(f"{path} changed while the study was reading it. Run the study again.")
    study = replace(study, spaces={name: subject.space for name, subject in subjects.items()})
    return Prepared(study, subjects, system, inputs)


def _subjects(
    study: Study, jobs: int, gem5_aladdin: Path | None
) -> tuple[dict[str, Subject], "System | None"]:
    technology = load_technology(study.technology)
    opener = partial(
        open_model, study.backend, technology=technology, soc=study.soc, gem5_aladdin=gem5_aladdin
    )
    system = _system(study, jobs)
    subjects, soc = {}, load_soc(study.soc)
    for name, kernel in study.kernels.items():
        attached = system.attach(name, opener) if system else AttachedEvaluator(name, opener(kernel), {})
        space = study.spaces[name].completed(KernelDefaults(name, attached.model, technology, soc).beside)
        subjects[name] = Subject(
            name,
            study.backend,
            technology.name,
            attached,
            space,
            tuple(attached.columns),
        )
    return subjects, system
