"""How the Python benchmarks measure."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    """Seconds on the clock and of the processor, and the peak of memory."""

    wall: float
    cpu: float
    megabytes: float


def run(command: Sequence[object], folder: Path | None = None) -> tuple[Cost, int, str]:
    """Runs a command in a folder. Gives its cost, its exit status, and its output with its errors."""
    started, words = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        assert process.stdout is not None
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    return cost, os.waitstatus_to_exitcode(status), output


def rate(work: Callable[[], int], seconds: float = 0.0) -> float:
    """Steps a second of processor time, in the best of three rounds after a call to warm up.

    `work` gives the number of steps that it took. A round calls it until `seconds` have passed.
    """
    work()
    best = 0.0
    for _ in range(3):
        began, steps = time.process_time(), work()
        while (spent := time.process_time() - began) < seconds:
            steps += work()
        best = max(best, steps / spent)
    return best
