"""What a study would cost, from timing a few of its batches."""

import random
import time

import pandas as pd

from pqdse.explore.prepare import Prepared
from pqdse.explore.runner.subject import Subject

MAX_LISTED = 100_000  # beyond this, counting distinct points would take longer than a glance
PROBES = 8
PROBE_SECONDS = 0.5
WINDOW = 256


def _seconds_per_point(subject: Subject, seed: int, searching: bool) -> float:
    """A search has few points for each datapath, and a grid has runs of them that share work."""
    choose = random.Random(seed)
    points, seconds, size = 0, 0.0, 1
    for probe in range(PROBES + 1):
        first = choose.randrange(subject.space.size) // WINDOW * WINDOW
        window = subject.plan(range(first, min(first + WINDOW, subject.space.size)))
        batch = window.numbers[window.batches == choose.choice(window.batches.tolist())][:size].tolist()
        start = time.perf_counter()
        subject.simulate(batch)
        elapsed = time.perf_counter() - start
        if probe or elapsed > PROBE_SECONDS:  # else the first, single point only sizes the others
            points, seconds = points + len(batch), seconds + elapsed
        if seconds > PROBE_SECONDS:
            break
        size = 1 if searching else max(1, int(PROBE_SECONDS / 2 * len(batch) / elapsed))
    return seconds / points


def estimate(prepared: Prepared) -> pd.DataFrame:
    settings = prepared.study.settings
    rows = []
    for name, subject in prepared.subjects.items():
        search = prepared.study.search(subject.kernel)
        listed = not search and subject.space.size <= MAX_LISTED
        plan = prepared.plan(name, whole=listed)
        points = len(plan) if listed else subject.space.size
        simulations = min(points, search.budget) if search else points
        seconds = simulations * _seconds_per_point(subject, settings.seed, bool(search))
        rows.append((name, points, simulations, round(seconds, 2)))
    return pd.DataFrame(rows, columns=["kernel", "points", "simulations", "cpu_seconds"])
