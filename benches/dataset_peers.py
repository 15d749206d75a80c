"""Times NumPy, plain zstd and Minari on the episodes of a Minari dataset, as rows for benches/dataset.rs.

NumPy and zstd get only the images, directions and actions, as bytes in whole arrays, which favours them.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import minari
import numpy as np
import zstandard
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage


def seconds(job: Callable[[], object], turns: int) -> float:
    """The median processor time of a job, as for Retort's own."""
    times = []
    for _ in range(turns):
        started = time.process_time()
        job()
        times.append(time.process_time() - started)
    return statistics.median(times)


def main(folder: Path) -> None:
    source = minari.MinariDataset(folder / "data")
    episodes, steps = list(source), source.total_steps
    arrays = [
        np.concatenate([episode.observations["image"] for episode in episodes]),
        np.concatenate([episode.observations["direction"] for episode in episodes]).astype(np.uint8),
        np.concatenate([episode.actions for episode in episodes]).astype(np.uint8),
    ]
    npz, zst, hdf5 = folder / "peer.npz", folder / "peer.zst", folder / "peer" / "main_data.hdf5"

    def report(
        name: str, path: Path, write: Callable[[], object], read: Callable[[], object], turns: int
    ) -> None:
        writing, reading = (steps / seconds(job, turns) / 1e6 for job in (write, read))
        print(f"| | | {name} | {path.stat().st_size / steps:.2f} | {writing:.3g} | {reading:.3g} |")

    def write_zstd(level: int) -> None:
        zst.write_bytes(zstandard.compress(b"".join(array.tobytes() for array in arrays), level))

    def read_zstd() -> bytes:
        return bytes(zstandard.decompress(zst.read_bytes()))

    def write_minari() -> None:
        storage = MinariStorage.new(hdf5.parent, source.observation_space, source.action_space)
        names = ("observations", "actions", "rewards", "terminations", "truncations")
        parts = ({name: getattr(episode, name) for name in names} for episode in episodes)
        storage.update_episodes(EpisodeBuffer(**part, infos={}) for part in parts)

    def read_minari() -> object:
        return list(MinariStorage.read(hdf5.parent).get_episodes(range(len(episodes))))

    report("npz", npz, partial(np.savez_compressed, npz, *arrays), lambda: dict(np.load(npz)), 3)
    report("zstd -3", zst, partial(write_zstd, 3), read_zstd, 3)
    if arrays[0].nbytes < 30e6:  # Past this it takes minutes.
        report("zstd -19", zst, partial(write_zstd, 19), read_zstd, 1)
    report("Minari", hdf5, write_minari, read_minari, 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
