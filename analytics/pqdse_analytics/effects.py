"""What each parameter does to the results, measured on points that pruning did not choose."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pqdse.results.run import Run, swept_parameters

METRICS = ["latency_ns", "energy_nj", "power_mw", "area_um2"]
FIT_ROUNDS = 20
POINTS_PER_EFFECT = 2  # with fewer, a fit would explain a sample's noise and show no error
FEWEST_POINTS = 20
MOST_POINTS = 20_000
HELD_OUT = 0.25


@dataclass(frozen=True, eq=False)
class LimitedRun(Run):
    """A run within limits, which remembers what they exclude.

    Of a costly value a limit leaves only the slowest designs, so an average within it would be biased.
    """

    excluded: pd.DataFrame = field(default_factory=pd.DataFrame)


def without_limits(run: Run) -> Run:
    """Only its points and manifest are those of the whole."""
    if not isinstance(run, LimitedRun):
        return run
    return Run(run.name, run.manifest, pd.concat([run.points, run.excluded]).sort_index())


def sampled_kernels(run: Run) -> list[str]:
    """The kernels of which pruning or search chose what to simulate, so that only a sample is unbiased."""
    study = run.manifest.get("study", {})
    own = [name for name, entry in study.get("kernels", {}).items() if entry.get("search")]
    searched = run.points["kernel"].isin(own) | bool(study.get("search"))
    return list(run.points.loc[searched | (run.points["status"] == "pruned"), "kernel"].unique())


def is_unbiased(run: Run) -> "pd.Series[bool]":
    """Whether each point's results stand for the whole space."""
    points = run.points
    if isinstance(run, LimitedRun) or not run.manifest.get("complete", True):
        return pd.Series(False, index=points.index)
    fair = ~points["kernel"].isin(sampled_kernels(run)) | points["in_sample"].astype("boolean").fillna(False)
    return fair & (points["status"] == "simulated")


def unbiased(run: Run) -> pd.DataFrame:
    """Those points. `sampled` says whether they are a sample of their kernel's space or all of it."""
    run = without_limits(run)
    rows = run.points[is_unbiased(run)]
    return rows.assign(sampled=rows["kernel"].isin(sampled_kernels(run)))


def partial_effects(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """For one kernel's unbiased rows and each parameter, log10 of the metric without the others' effects.

    Effects are fitted as a sum by backfitting. On a full grid the mean at one value is then the plain
    geometric mean. On a sample it is much less noisy: it does not depend on which other settings were drawn.
    A sample that is too small for the fit gets no columns. Of parameters that only ever change together,
    the first takes their whole effect and the others get no column.
    """
    codes: dict[str, NDArray[np.intp]] = {}
    for name in swept_parameters(rows):
        code = pd.factorize(rows[name], use_na_sentinel=False)[0]
        if not any(np.array_equal(code, earlier) for earlier in codes.values()):
            codes[name] = code
    unknowns = 1 + sum(code.max() for code in codes.values())
    if rows["sampled"].all() and len(rows) < POINTS_PER_EFFECT * unknowns:
        return pd.DataFrame(index=rows.index)
    logs = np.log10(rows[metric].to_numpy(dtype=np.float64))
    residual = logs - logs.mean()
    fitted = {name: np.zeros(len(rows)) for name in codes}
    for _ in range(FIT_ROUNDS):
        for name, code in codes.items():
            step = (np.bincount(code, residual) / np.bincount(code))[code]
            fitted[name] += step
            residual -= step
    return pd.DataFrame({name: effect + residual for name, effect in fitted.items()}, index=rows.index)


def sensitivity(run: Run, metric: str = "latency_ns") -> pd.DataFrame:
    """For each kernel, parameter and value: the metric as a `factor` of that at the first value.

    From a sample, two standard errors multiply or divide the factor by `within`.
    """
    found = []
    for kernel, rows in unbiased(run).groupby("kernel", sort=False, observed=True):
        for name, effects in partial_effects(rows, metric).items():
            by_value = effects.groupby(rows[str(name)], observed=True)
            means, sizes = by_value.mean(), by_value.size()
            errors = by_value.std(ddof=0) / sizes**0.5 * float(rows["sampled"].all())
            columns = means.index, 10 ** (means - means.iloc[0]), 10 ** (2 * errors), sizes
            found += [(kernel, name, *row) for row in zip(*columns, strict=True)]
    names = ["kernel", "parameter", "value", "factor", "within", "points"]
    return pd.DataFrame(found, columns=names, dtype=object).astype(
        {"factor": float, "within": float, "points": int}
    )


def ranking(run: Run, metric: str = "latency_ns") -> pd.DataFrame:
    """Each kernel's parameters by their `swing`: the average metric at the worst value over that at the best.

    `noise` marks a swing that is within two standard errors of a sample.
    """
    found = []
    for (kernel, name), values in sensitivity(run, metric).groupby(["kernel", "parameter"], sort=False):
        best, worst = (values.iloc[int(at)] for at in (values["factor"].argmin(), values["factor"].argmax()))
        swing = worst["factor"] / best["factor"]
        noise = np.log(swing) < np.hypot(np.log(best["within"]), np.log(worst["within"]))
        if len(values) > 1:
            found.append((kernel, name, swing, best["value"], worst["value"], bool(noise)))
    table = pd.DataFrame(
        found, columns=["kernel", "parameter", "swing", "best", "worst", "noise"], dtype=object
    )
    table = table.astype({"swing": float, "noise": bool})
    return table.sort_values(["kernel", "swing"], ascending=[True, False], ignore_index=True)


def importance(run: Run, metric: str = "latency_ns", seed: int = 0) -> pd.DataFrame:
    """Each parameter's share of the metric's variation, with the model's R² on held-out points.

    A kernel with fewer than 20 unbiased points, or with nothing swept, has no rows.
    """
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.inspection import permutation_importance
    from sklearn.model_selection import train_test_split

    found = []
    for kernel, every in unbiased(run).groupby("kernel", sort=False, observed=True):
        rows = every.sample(min(len(every), MOST_POINTS), random_state=seed)
        names = swept_parameters(rows)
        if len(rows) < FEWEST_POINTS or not names:
            continue
        ranks = np.column_stack([pd.factorize(rows[name], sort=True)[0] for name in names])
        logs = np.log10(rows[metric].to_numpy(dtype=np.float64))
        train, held, known, wanted = train_test_split(ranks, logs, test_size=HELD_OUT, random_state=seed)
        forest = RandomForestRegressor(n_estimators=40, random_state=seed).fit(train, known)
        loss = permutation_importance(forest, held, wanted, random_state=seed).importances_mean.clip(min=0)
        score = forest.score(held, wanted)
        for index in np.argsort(-loss, kind="stable"):
            found.append((kernel, names[index], loss[index] / (loss.sum() or 1), score, len(rows)))
    return pd.DataFrame(found, columns=["kernel", "parameter", "importance", "held_out_r2", "points"])
