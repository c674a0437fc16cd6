"""The keys of a study file. The JSON Schema for editors is made from these classes."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pqdse.base.errors import suggest
from pqdse.design.defaults import DEFAULT_SOC
from pqdse.design.parameters import tidy_name
from pqdse.program.kernel import MAX_SEEDS
from pqdse.program.resolve import split_words

MAX_SEARCH_BUDGET = 100_000


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _words(value: object) -> object:
    return split_words(value) if isinstance(value, str) else value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _by_name(value: object) -> object:
    """Kernels may be listed by name alone."""
    if isinstance(value, dict):
        return {name: entry or {} for name, entry in value.items()}
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return {name: {} for name in names}
    return value


def _named(value: object) -> object:
    return {"name": value} if isinstance(value, str) else value


Names = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
Words = Annotated[list[str], BeforeValidator(_words, json_schema_input_type=str | list[str | float])]
Grids = Annotated[list[dict[str, Any]], BeforeValidator(_listed)]


class Section(BaseModel):
    """Keys may be in any letter case, and a key with no value is left at its default."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, written: object) -> object:
        if not isinstance(written, dict):
            return written
        known = [field.alias or name for name, field in cls.model_fields.items()]
        tidy: dict[str, object] = {}
        for key, value in written.items():
            name = tidy_name(str(key))
            if name not in known:
                raise KeyMistakeError(key, f"unknown key '{key}'. {suggest(name, known)}")
            if name in tidy:
                raise KeyMistakeError(key, f"'{name}' is given twice. Keep one.")
            tidy[name] = value
        return {name: value for name, value in tidy.items() if value is not None}


class KeyMistakeError(ValueError):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Range(Section):
    """Values from one end to the other, both included."""

    start: str = Field(alias="from")
    to: str
    step: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """What to add each time. The default is 1, or doubling for a power of two."""
    times: float | None = Field(default=None, gt=1, allow_inf_nan=False)
    """What to multiply by each time."""


class Program(Section):
    sources: Names = []
    """C files, one of them with a main. Leave out for a bundled one."""
    cflags: Words = []
    """Compiler flags."""
    args: Words = []
    """Arguments of main."""
    directory: str = "."
    """Where it compiles and runs, for the paths in cflags and args."""


class Search(Section):
    budget: int = Field(ge=1, le=MAX_SEARCH_BUDGET)
    """Points to simulate for each kernel."""
    method: Annotated[Literal["surrogate", "climb"], BeforeValidator(_lower)] = "surrogate"
    """Learn the kernel's whole front, or climb from the smallest design towards the budget."""


class CoreEntry(Section):
    cycles: int = Field(ge=1, le=10**12)
    """Of one call, from start to done, with its transfers."""
    area: float | str
    """In square micrometres, or such as 0.5mm2 or 70kGE."""
    power: float | str | None = None
    """While it works, in milliwatts. The default follows from its area."""


class KernelEntry(Program):
    top: Names = []
    """The function to accelerate. Several, with `within`, share one accelerator."""
    within: Names = []
    """In place of sources: workloads of one program, whose calls of the function are traced."""
    core: CoreEntry | None = None
    """With `within`: hardware that you have already, in place of any design."""
    search: Search | None = None
    """Replaces the study's search for this kernel."""
    space: Grids = []
    """Replaces the study's values of these parameters for this kernel."""
    secrets: Names | None = None
    """The arguments and globals that hold secrets, for the constant-time check."""
    sizes: dict[str, int] = {}
    """The bytes behind pointers whose size the code does not fix."""


class BaselineEntry(Section):
    workload: str | None = None
    """Another workload, of the study or bundled."""
    elf: str | None = None
    """A bare-metal program for the study's host, such as one with assembly."""
    top: str | None = None
    """The function to time in it. The default is the workload's."""
    cycles: float | None = Field(default=None, ge=1, le=1e15)
    """A figure that you measured."""
    clock_mhz: float | None = Field(default=None, ge=0.001, le=100_000)
    """The clock of those cycles. The default is the host's."""
    name: str | None = None
    """What to call it wherever a speed-up is shown. A figure needs one."""


def _of_workload(value: object) -> object:
    return {"workload": value} if isinstance(value, str) else value


class WorkloadEntry(Program):
    name: str
    top: str | None = None
    """The function whose calls are timed."""
    weight: float = Field(default=1, ge=1e-6, le=1e6)
    """How much it counts in the mean of the speed-ups, when a set is shared."""
    max_time: float | str | None = None
    """The most that its mean call may take: host cycles, or such as 2ms."""
    max_tail_time: float | str | None = None
    """The same for the 95th percentile."""
    kernels: Names = []
    """The study's kernels that it calls."""
    baseline: Annotated[
        BaselineEntry | None, BeforeValidator(_of_workload, json_schema_input_type=str | BaselineEntry | None)
    ] = None
    """What its speed-ups count against. The default is its own software."""
    seeds: int | None = Field(default=None, ge=1, le=MAX_SEEDS)
    """Runs of a program that draws random bytes. The default follows from its spread."""


class Budget(Section):
    max_area: float | str | None = None
    """Total area of the accelerators of a combination, in square micrometres, or such as 0.5mm2 or 70kGE."""
    max_power: float | str | None = None
    """Their total power, in milliwatts."""
    gain_kept: float | None = Field(default=None, gt=0, le=1)
    """The share of the best gain in speed that a recommended set keeps. The default is 0.95."""
    constant_time: bool | None = None
    """Only designs whose time is free of their secrets."""


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it must be one line of text")
    return text


def _quotable(text: str) -> str:
    if '"' in text or "\\" in text:
        raise ValueError("a job script cannot hold a double quote or a backslash there")
    return _one_line(text)


Line = Annotated[str, AfterValidator(_one_line)]
Argument = Annotated[str, AfterValidator(_quotable)]


class Cluster(Section):
    kind: Annotated[Literal["slurm", "htcondor", "pbs", "lsf"], BeforeValidator(_lower)]
    """The batch system."""
    jobs: int = Field(default=1, ge=1)
    """Batch jobs to keep queued or running."""
    cores: int = Field(default=1, ge=1)
    """Cores of each job. Each core runs one worker process."""
    memory: str | None = None
    """Memory of each job. The default is 1GB a core, and at least 4GB."""
    walltime: Argument | None = None
    """Time limit of each job, in the batch system's notation."""
    queue: Argument | None = None
    """Queue or partition."""
    account: Argument | None = None
    """The project to charge."""
    directives: Annotated[list[Line], BeforeValidator(_listed, json_schema_input_type=str | list[str])] = []
    """Further options of the submission, one each."""
    prologue: Names = []
    """Shell commands that run before the workers, such as `module load python`."""
    python: Line | None = None
    """The interpreter on the nodes, if its path differs."""
    host: str | None = None
    """The address of this machine at which the workers reach it."""
    logs: Argument | None = None
    """A folder on the nodes for the jobs' output."""
    tls: bool = True
    """Encrypt and authenticate connections with keys made for this run."""


class StudyFile(Section):
    """A pqdse study. Paths are relative to the file."""

    name: str | None = None
    """The default is the file's name."""
    description: str | None = None
    kernels: Annotated[
        dict[str, KernelEntry],
        BeforeValidator(_by_name, json_schema_input_type=dict[str, KernelEntry | None] | list[str]),
    ] = {}
    """The functions to accelerate, by name. If there are none but existing cores, they are chosen."""
    workloads: Annotated[
        list[Annotated[WorkloadEntry, BeforeValidator(_named, json_schema_input_type=str | WorkloadEntry)]],
        BeforeValidator(_listed),
    ] = []
    """Whole operations that call the kernels."""
    space: Grids = []
    """The values of each parameter, or a list of such grids."""
    technology: str | None = None
    """A bundled name or a folder."""
    soc: str = DEFAULT_SOC
    """A bundled name or a file."""
    backend: Annotated[Literal["embedded", "gem5-aladdin"], BeforeValidator(_lower)] = "embedded"
    prune: bool = True
    """Skip the points whose analytic bounds keep them off the front."""
    sample: int | None = Field(default=None, ge=0)
    """Random points of each kernel to simulate despite pruning. The default is a tenth, up to 200."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Seeds the sample and the search."""
    search: Search | None = None
    """Search the space instead of enumerating it."""
    budget: Budget = Budget()
    """Limits on combinations of accelerators."""
    public: Names = []
    """For chosen kernels: the parameters and globals that hold no secret."""
    passed_over: dict[str, str] = {}
    """Why these functions are no kernels. The report shows it."""
    cluster: Cluster | None = None
    """Start workers as batch jobs."""
