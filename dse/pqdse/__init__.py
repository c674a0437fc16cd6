"""Design-space exploration for post-quantum cryptography accelerators.

Each function of the API is imported at first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_API = {
    "advise": "api.advise",
    "inspect": "api.inspect",
    "InputError": "base.errors",
    "PqdseError": "base.errors",
    "characterize": "technology.characterize",
    "cosim": "api.cosim",
    "dry_run": "api.run",
    "evaluate": "api.evaluate",
    "export_pick": "api.export",
    "export_point": "api.export",
    "export_system": "api.export_system",
    "init": "api.init",
    "load": "results.folder",
    "pick": "api.pick",
    "profile": "host.profile",
    "run": "api.run",
    "status": "results.status",
    "study_schema": "explore.study.schema",
    "table": "api.table",
    "confirm": "api.confirm",
    "confirm_rtl": "api.confirm_rtl",
    "confirm_workloads": "api.confirm_workloads",
    "run_aladdin": "accelerator.aladdin.simulate",
}
__all__ = list(_API)

if TYPE_CHECKING:
    from pqdse.accelerator.aladdin.simulate import run_aladdin as run_aladdin
    from pqdse.api.advise import advise as advise
    from pqdse.api.confirm import confirm as confirm
    from pqdse.api.confirm_rtl import confirm_rtl as confirm_rtl
    from pqdse.api.confirm_workloads import confirm_workloads as confirm_workloads
    from pqdse.api.cosim import cosim as cosim
    from pqdse.api.evaluate import evaluate as evaluate
    from pqdse.api.export import export_pick as export_pick
    from pqdse.api.export import export_point as export_point
    from pqdse.api.export_system import export_system as export_system
    from pqdse.api.init import init as init
    from pqdse.api.inspect import inspect as inspect
    from pqdse.api.pick import pick as pick
    from pqdse.api.run import dry_run as dry_run
    from pqdse.api.run import run as run
    from pqdse.api.table import table as table
    from pqdse.base.errors import InputError as InputError
    from pqdse.base.errors import PqdseError as PqdseError
    from pqdse.explore.study.schema import study_schema as study_schema
    from pqdse.host.profile import profile as profile
    from pqdse.results.folder import load as load
    from pqdse.results.status import status as status
    from pqdse.technology.characterize import characterize as characterize


def __getattr__(name: str) -> object:
    if name not in _API:
        raise AttributeError(f"module 'pqdse' has no attribute '{name}'")
    return getattr(import_module(f"pqdse.{_API[name]}"), name)


def __dir__() -> list[str]:
    return [*_API, "__version__"]
