"""Stitch on the corpora that `cargo bench --bench paper -- library` writes.

    pip install stitch_core==0.1.29
    python benches/stitch_peer.py target/tmp/corpus-*.txt

The cost is Retort's: the symbols in the rewritten programs and in the functions' bodies. The map and the
direction are plain symbols for both, so neither spends a parameter on them. Times are CPU times on one thread.
"""

import re
import sys
import time
from pathlib import Path

import stitch_core


def symbols(terms: list[str]) -> int:
    return sum(len(re.findall(r"[^\s()]+", term)) for term in terms)


def main() -> None:
    print("| Corpus | Programs | Symbols | Most functions | Functions | Symbols after | Seconds |")
    for path in map(Path, sys.argv[1:]):
        programs = path.read_text().splitlines()
        for most in (10, 50):
            started = time.process_time()
            result = stitch_core.compress(programs, iterations=most, max_arity=3, threads=1)
            seconds = time.process_time() - started
            bodies = [abstraction.body for abstraction in result.abstractions]
            after = symbols(result.rewritten) + symbols(bodies)
            cells = [path.stem, len(programs), symbols(programs), most, len(bodies), after, f"{seconds:.4f}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
