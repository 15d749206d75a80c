"""Compares Retort with the real minigrid package, byte by byte. Exits 1 at any difference.

Usage: python envs/tests/farama/compare.py [ID ...]
"""

import io
import itertools
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path

from play import CONSTRUCTOR_KEYWORDS, IDS, Play, make, view_keywords
from solver import successes

TRANSCRIBE = ["cargo", "run", "--quiet", "--package", "retort-envs", "--example", "transcribe"]


def plays(name: str) -> Iterator[Play]:
    chance = random.Random(name)

    def actions(count: int, digits: str = "0123456") -> str:
        return "".join(chance.choices(digits, k=count))

    max_steps = make(name, {}).max_steps
    for seed in range(50):
        yield Play(name, range(seed, seed + 1), actions(max_steps))
    for success in successes(name, 10):
        yield success
        # Random play from just short of a success meets the near misses.
        yield Play(name, success.seeds, success.actions[:-1] + actions(40))
    yield Play(name, range(1000, 1200), "", tile_size=32)
    yield Play(name, range(2**32 - 2, 2**32 + 2), actions(20))
    yield Play(name, range(2**64 - 3, 2**64), actions(20))
    for size in (3, 5, 7, 9, 15):
        yield Play(name, range(3), actions(60, "01222345"), view_keywords(name, size))
        yield Play(name, range(3), actions(30, "01222345"), {"agent_view_size": size})
    if name == "MiniGrid-FourRooms-v0":
        # Every pose: a full turn on each cell.
        for cell in itertools.product(range(1, 18), repeat=2):
            yield Play(name, range(1), "0000", {"agent_pos": cell})
    if name in CONSTRUCTOR_KEYWORDS:
        yield Play(name, range(50), actions(100, "01222345"), CONSTRUCTOR_KEYWORDS[name])


def compare(name: str) -> Counter[str]:
    chosen = list(plays(name))
    request = "".join(f"{play}\n" for play in chosen).encode()
    reply = subprocess.run(
        TRANSCRIBE, input=request, stdout=subprocess.PIPE, check=True, cwd=Path(__file__).parent
    )
    stream = io.BytesIO(reply.stdout)
    totals = Counter(ids=1)
    for play in chosen:
        ours = io.BytesIO(stream.read(int.from_bytes(stream.read(8), "little")))
        for part, expected in [*play.transcript(), ("the end", b"")]:
            if ours.read(len(expected) or -1) != expected:
                print(f"DIFFERS at {part}: {play!s:.100}", flush=True)
                totals["differences"] += 1
                break
            totals.update(bytes=len(expected), steps="step" in part, episodes="level" in part)
    return totals


def main() -> int:
    with Pool() as pool:
        totals = sum(pool.imap_unordered(compare, sys.argv[1:] or IDS), Counter[str]())
    print(
        ", ".join(f"{totals[what]:,} {what}" for what in ("ids", "episodes", "steps", "bytes", "differences"))
    )
    return int(totals["differences"] > 0)


if __name__ == "__main__":
    sys.exit(main())
