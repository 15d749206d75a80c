"""A reader that follows docs/datasets.md, held to what Minari finds in Retort's exports of the same files.

Usage, in an empty folder: reference_reader.py RETORT
"""

import io
import json
import math
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import minari
import numpy as np
import zstandard
from numpy.typing import NDArray

STRIDES = [1, 64, -1, -64]


class Stream(io.BytesIO):
    def varint(self) -> int:
        byte = self.read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * self.varint()


def planes(streams: list[Stream], dtype: str, rows: int, shape: list[int]) -> NDArray[Any]:
    columns = [np.frombuffer(stream.read(rows * math.prod(shape)), np.uint8) for stream in streams]
    coded = np.stack(columns, axis=-1).reshape(rows, -1)
    return np.bitwise_xor.accumulate(coded).view(np.dtype(dtype).newbyteorder("<")).reshape(rows, *shape)


def categories(stream: Stream, count: int, actions: list[int]) -> list[int]:
    values, strides = [stream.varint()], dict.fromkeys(actions, 0)
    for action in actions:
        strides[action] = (strides[action] + stream.varint()) % count
        values.append((values[-1] + strides[action]) % count)
    return values


def views(streams: list[Stream], view: dict[str, Any], labels: list[str]) -> NDArray[np.uint8]:
    surprises, masks, changes, fresh = streams
    size, motion = view["size"], view["motion"]
    kinds, colours, _ = (len(channel["words"]) for channel in view["channels"])
    known: dict[int | str, int] = {}
    mask_at: dict[tuple[int, int], int] = {}
    place = heading = 0
    result = np.zeros((len(labels) + 1, size * size, 3), np.uint8)

    def place_of(cell: int) -> int | str:
        x, y = divmod(cell, size)
        offset = (x - size // 2) * STRIDES[(heading + 1) % 4] + (size - 1 - y) * STRIDES[heading]
        return (place + offset) % 4096 if offset else "hand"

    for image, label in zip(result, [None, *labels], strict=True):
        surprise = surprises.read(1)[0]
        if label in (motion["left"], motion["right"]):
            heading = (heading + (3 if label == motion["left"] else 1)) % 4
        elif label == motion["forward"] and not surprise & 1:
            place = (place + STRIDES[heading]) % 4096
        if surprise & 2:
            mask_at[place, heading] = int.from_bytes(masks.read(math.ceil(size * size / 8)), "little")
        for _ in range(changes.varint() if surprise & 4 else 0):
            known.pop(place_of(changes.varint()), None)
        for cell in range(size * size):
            if mask_at.get((place, heading), -1) >> cell & 1:
                if place_of(cell) not in known:
                    known[place_of(cell)] = fresh.read(1)[0]
                symbol = known[place_of(cell)]
                image[cell] = symbol % kinds, symbol // kinds % colours, symbol // kinds // colours
    return result.reshape(-1, size, size, 3)


def field(space: dict[str, Any], streams: Iterator[Stream], actions: list[int], labels: list[str]) -> Any:
    ((kind, detail),) = space.items()
    if kind in ("discrete", "text"):
        values = categories(next(streams), len(detail), actions)
        return [detail[value] for value in values] if kind == "text" else np.array(values)
    if kind == "view":
        radices = [len(channel["words"]) for channel in detail["channels"]]
        if detail["motion"] and len(radices) == 3 and 1 <= math.prod(radices) <= 255:
            return views([next(streams) for _ in range(4)], detail, [labels[action] for action in actions])
        detail = {"dtype": "uint8", "shape": [detail["size"], detail["size"], len(radices)]}
    own = [next(streams) for _ in range(np.dtype(detail["dtype"]).itemsize)]
    return planes(own, detail["dtype"], len(actions) + 1, detail["shape"])


def episode(header: dict[str, Any], streams: list[Stream]) -> dict[str, Any]:
    outlines, starts, taken, deviations, runs, values = streams[:6]
    steps, flags, labels = outlines.varint(), outlines.read(1)[0], header["spaces"]["actions"]
    actions = [taken.varint() for _ in range(steps)]
    best = [(deviations.varint() or action + 1) - 1 for action in actions] if flags & 16 else actions
    rewards = b""
    while len(rewards) < 8 * steps:
        rewards += values.read(8) * (runs.varint() + 1)
    rest = iter(streams[10:])
    return {
        "start": int.from_bytes(starts.read(8), "little"),
        "endings": (bool(flags & 1), bool(flags & 2)),
        "solved": bool(flags & 8) if flags & 4 else None,
        "actions": actions,
        "best": best,
        "rewards": rewards,
        "scores": planes(streams[6:10], "float32", steps, [len(labels)]) if header["scores"] else None,
        "observations": {
            entry["name"]: field(entry["space"], rest, actions, labels)
            for entry in header["spaces"]["fields"]
        },
    }


def read(path: Path) -> Iterator[tuple[int | None, dict[str, Any]]]:
    """Yields each episode of an intact file, after its seed."""
    data = path.read_bytes()
    magic, version, saved, _, checksum, length, header_checksum = struct.unpack_from("<8sIQQIII", data)
    assert (magic, version, checksum) == (b"\x89RETORT\n", 1, zlib.crc32(data[12:28]))
    assert zlib.crc32(data[48 : 48 + length]) == header_checksum
    header = json.loads(zstandard.decompress(data[48 : 48 + length]))
    file = Stream(data[48 + 2 * length : saved])
    while head := file.read(32):
        marker, _, count, _, seed_bytes, body_bytes, body_checksum = struct.unpack("<4sQIIIII", head)
        runs = Stream(file.read(seed_bytes))
        assert marker == b"\x89BLK" and file.read(4) == struct.pack("<I", zlib.crc32(head + runs.getvalue()))
        body, streams = Stream(file.read(body_bytes)), []
        assert zlib.crc32(body.getvalue()) == body_checksum
        while body.tell() < body_bytes:
            frame = body.read(body.varint())
            streams.append(Stream(frame and zstandard.decompress(frame)))
        while count:
            size, is_known = divmod(runs.varint(), 2)
            first = runs.varint() if is_known else None
            for index in range(size):
                yield None if first is None else first + index, episode(header, streams)
            count -= size
        assert not any(stream.read() for stream in streams)


def compare(retort: str, path: Path) -> None:
    subprocess.run([retort, "dataset", "export", path, "--to", "minari", "--out", path.stem], check=True)
    dataset = minari.MinariDataset(Path(path.stem, "data"))
    attributes = dataset.storage.get_episode_metadata(range(len(dataset)))
    for (seed, own), theirs, extra in zip(read(path), dataset, attributes, strict=True):
        assert seed == extra["seed"]
        assert (own["start"], own["solved"]) == (extra["retort_start"], extra.get("retort_solved"))
        assert own["endings"] == (theirs.terminations[-1], theirs.truncations[-1])
        assert own["actions"] == list(theirs.actions) and own["rewards"] == theirs.rewards.tobytes()
        assert own["best"] == list(theirs.infos.get("retort_best_actions", theirs.actions))
        assert own["scores"] is None or own["scores"].tobytes() == theirs.infos["retort_scores"].tobytes()
        assert own["observations"].keys() == theirs.observations.keys()
        for name, values in own["observations"].items():
            mine, other = np.array(values), np.array(theirs.observations[name])
            assert (mine.shape, mine.tobytes()) == (other.shape, other.tobytes()), name


if __name__ == "__main__":
    command = sys.argv[1]
    moving = ["--env", "MiniGrid-Dynamic-Obstacles-8x8-v0", "--env-arg", "agent_view_size=9"]
    subprocess.run([command, "record", "--oracle", "random", *moving, "--out", "moving.retort"], check=True)
    samples = Path(__file__).with_name("samples")
    for file in [Path("moving.retort"), samples / "doorkey.retort", samples / "mixed.retort"]:
        compare(command, file)
