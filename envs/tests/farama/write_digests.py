"""Writes digests.txt from the real minigrid package, so that `cargo test` needs no Python.

Usage: python envs/tests/farama/write_digests.py
"""

import random
import zlib
from collections.abc import Iterator
from pathlib import Path

from play import CONSTRUCTOR_KEYWORDS, IDS, Play, view_keywords
from solver import successes

HEADER = """\
# Written by write_digests.py from minigrid 3.4.0. The first line is the actions that * stands for.
# CRC-32 of the transcript, id and keywords, first seed, number of seeds, tile size, actions.
"""
RANDOM_ACTIONS = "".join(random.Random(0).choices("0011222223456", k=200))


def plays() -> Iterator[Play]:
    for index, name in enumerate(IDS):
        yield Play(name, range(20), RANDOM_ACTIONS)
        yield Play(name, range(2**40, 2**40 + 3), RANDOM_ACTIONS, view_keywords(name, 3 + index % 4 * 2))
        yield from successes(name, 1)
    for name, keywords in CONSTRUCTOR_KEYWORDS.items():
        yield Play(name, range(5), RANDOM_ACTIONS, keywords)


def digest_line(play: Play) -> str:
    crc = zlib.crc32(b"".join(part for _, part in play.transcript()))
    return f"{crc:08x} {play}\n".replace(RANDOM_ACTIONS, "*")


if __name__ == "__main__":
    lines = [HEADER, RANDOM_ACTIONS, "\n", *map(digest_line, plays())]
    Path(__file__).with_name("digests.txt").write_text("".join(lines))
