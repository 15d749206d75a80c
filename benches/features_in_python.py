"""The jobs of `features.py` that run in Python: the package's, the exported programs' and the peers'.

Without arguments it lists them. Each makes its preparations, imports included, and returns what is timed.
"""

from __future__ import annotations

import ctypes
import os
import runpy
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
SEED, AGENT, POLICY = int(os.environ["SEED"]), os.environ["AGENT"], os.environ["POLICY"]
MAZE, DOOR_KEY = "MultiGrid-PerfectMaze{}-v0".format, "MiniGrid-DoorKey-8x8-v0"
MEDIUM, BATCH = MAZE("Medium"), 256

Work = Callable[[], object]


class Job(NamedTuple):
    feature: str
    way: str
    # It is given the size and the input's path.
    prepare: Callable[[int, str], Work]
    # The modules that it needs, and how many of the sizes it can afford.
    needs: str = ""
    sizes: int = 3


def package() -> Any:
    return import_module("retort_rl")


def call(feature: str, work: Callable[[Any, int, str], object]) -> Job:
    """A job that is one call of the package."""
    return Job(feature, "Python", lambda size, input: partial(work, package(), size, input))


def drain(steps: Iterator[object]) -> Work:
    return partial(deque, steps, 0)


def random_actions(*shape: int) -> Any:
    return import_module("numpy").random.default_rng(SEED).integers(7, size=shape)


def step_vector(envs: Any, steps: int) -> Work:
    envs.reset()
    return drain(map(envs.step, islice(cycle(random_actions(61, BATCH)), steps // BATCH)))


def step_single(id: str, steps: int) -> Work:
    env = import_module("gymnasium").make(id)
    env.reset(seed=SEED)
    actions = islice(cycle(random_actions(9973).tolist()), steps)
    return drain(any(env.step(action)[2:4]) and env.reset() for action in actions)


def episode() -> Any:
    return package().record(POLICY, MEDIUM, "episode", episodes=1, seed=SEED)[0].observations


def one_by_one(act: Callable[[Any], object], steps: int) -> Work:
    seen = [
        dict(zip(fields, values, strict=True))
        for fields in [episode()]
        for values in zip(*fields.values(), strict=True)
    ]
    return drain(map(act, islice(cycle(seen), steps)))


def in_batches(predict: Callable[[Any], object], batches: int) -> Work:
    envs = package().make_vec(MEDIUM, BATCH)
    seen = [envs.reset(seed=SEED)[0], *(envs.step(row % 3)[0] for row in random_actions(20, BATCH))]
    return drain(map(predict, islice(cycle(seen), batches)))


def program() -> Any:
    return package().Program.load(POLICY)


def exported(name: str) -> str:
    program().export(name)
    return name


def python_export() -> Any:
    return runpy.run_path(exported("policy.py"))["Policy"]()


def onnx_export(batch: int) -> Callable[[Any], None]:
    numpy, session = import_module("numpy"), import_module("onnxruntime").InferenceSession(exported("p.onnx"))
    memory = numpy.zeros((batch, session.get_inputs()[-1].shape[1]))
    state = {"previous_action": numpy.zeros(batch, numpy.int64), "memory_in": memory}

    def act(seen: Any) -> None:
        feed = {"image": seen["image"].reshape(batch, 5, 5, 3), **state}
        state["previous_action"], state["memory_in"] = session.run(None, feed)

    return act


RUST_CALLER = """mod policy;
#[no_mangle]
pub unsafe extern "C" fn play(images: *const [u8; 75], count: usize, steps: usize) -> usize {
    let (images, mut policy) = (std::slice::from_raw_parts(images, count), policy::Policy::new());
    let seen = images.iter().cycle().take(steps).map(|image| policy::Observation { image, mission: "", direction: 0 });
    seen.map(|seen| policy.act(&seen)).sum()
}"""


def rust_export(steps: int, _: str) -> Work:
    exported("policy.rs")
    Path("caller.rs").write_text(RUST_CALLER)
    subprocess.check_call(["rustc", "-O", "--edition=2021", "--crate-type=cdylib", "caller.rs"])
    images, play = episode()["image"], ctypes.CDLL("./libcaller.so").play
    return partial(play, images.tobytes(), ctypes.c_size_t(len(images)), ctypes.c_size_t(steps))


def examples(data: Any) -> tuple[Any, Any]:
    """Each step's features for a tree, and its action."""
    numpy, agent = import_module("numpy"), import_module("maze_agent")
    rows = [
        agent.features(
            one.observations["image"], one.observations["direction"], numpy.r_[agent.NO_ACTION, one.actions]
        )[:-1]
        for one in data
    ]
    return numpy.vstack(rows), numpy.hstack([one.actions for one in data])


def fit_tree(data: Any) -> Work:
    tree = import_module("sklearn.tree").DecisionTreeClassifier(max_leaf_nodes=program().size + 1)
    return partial(tree.fit, *examples(data))


def tree_act() -> Callable[[Any], object]:
    tree: Any = fit_tree(package().record(POLICY, MEDIUM, "examples", episodes=20))()
    features = import_module("maze_agent").features
    return lambda seen: tree.predict(
        features(seen["image"].reshape(-1, 5, 5, 3), directions := seen["direction"].reshape(-1), directions)
    )


def play_in_farama(episodes: int, _: str) -> Work:
    peer = import_module("dagger_baseline")
    return partial(peer.play, peer.Agent(), [peer.PerfectMaze() for _ in range(episodes)], SEED, None)


def dagger(width: int, _: str) -> Work:
    peer: Any = import_module("dagger_baseline")
    peer.SIZE = width
    return partial(peer.dagger)


def read_minari(_: int, input: str) -> Work:
    subprocess.check_call(
        [sys.executable, "-m", "retort_rl", "dataset", "export", input, "--to=minari", "--out=m-v0"]
    )
    return drain(iter(import_module("minari").MinariDataset("m-v0/data")))


def stitch(_: int, input: str) -> Work:
    """As in `stitch_peer.py`, the map and the direction are plain symbols."""
    texts = (path.read_text().removeprefix("(lambda (lambda ")[:-2] for path in sorted(Path(input).iterdir()))
    programs, compress = (
        [text.replace("$", "input-") for text in texts],
        import_module("stitch_core").compress,
    )
    return partial(compress, programs, iterations=1000, max_arity=3, threads=os.cpu_count())


def recurrent_ppo(steps: int, _: str) -> Work:
    """The settings of `retort train ppo`, with a network of the same width."""
    wrapper = import_module("minigrid.wrappers").ImgObsWrapper
    envs = import_module("stable_baselines3.common.env_util").make_vec_env(
        DOOR_KEY, 64, wrapper_class=wrapper
    )
    network = {"lstm_hidden_size": 64, "net_arch": [32], "shared_lstm": True, "enable_critic_lstm": False}
    learner = import_module("sb3_contrib").RecurrentPPO
    model = learner("MlpLstmPolicy", envs, n_steps=256, batch_size=4096, n_epochs=2, policy_kwargs=network)
    return partial(model.learn, steps)


def explain(name: str, retort: Any, steps: int, _: str) -> object:
    return retort.explain(POLICY, env=MAZE("XL"), seed=SEED, steps=steps, out=name)


def imitate(options: dict[str, Any], retort: Any, _: int, input: str) -> object:
    return retort.imitate(input, 10, **options)


EFFORTS = {"exact": None, "search": 0.02, "dreamcoder": 0.02, "codet5": None, "libt5": None}
JOBS = [
    Job("start", "Python", lambda *_: package),
    Job("start", "Peer: Gymnasium", lambda *_: partial(import_module, "gymnasium")),
    Job("step-vector", "Python", lambda steps, _: step_vector(package().make_vec(DOOR_KEY, BATCH), steps)),
    Job(
        "step-vector",
        "Peer: envpool",
        lambda steps, _: step_vector(
            import_module("envpool").make_gymnasium(DOOR_KEY, num_envs=BATCH), steps
        ),
        "envpool",
        1,
    ),
    Job("step-single", "Python", lambda steps, _: step_single(f"retort_rl:Retort/{DOOR_KEY}", steps)),
    Job(
        "step-single",
        "Peer: Farama",
        lambda steps, _: step_single(f"minigrid:{DOOR_KEY}", steps),
        "minigrid",
        1,
    ),
    Job("run-agent", "Peer: Farama, onnxruntime", play_in_farama, "minigrid onnxruntime sklearn", 1),
    Job("act", "Python", lambda steps, _: one_by_one(program().act, steps)),
    Job("act", "Rust export", rust_export),
    Job("act", "Python export", lambda steps, _: one_by_one(python_export().act, steps)),
    Job("act", "ONNX export", lambda steps, _: one_by_one(onnx_export(1), steps), "onnxruntime", 2),
    Job("act", "Peer: scikit-learn", lambda steps, _: one_by_one(tree_act(), steps), "sklearn", 2),
    Job("predict", "Python", lambda batches, _: in_batches(program().predict, batches)),
    Job("predict", "Python export", lambda batches, _: in_batches(python_export().predict, batches)),
    Job("predict", "ONNX export", lambda batches, _: in_batches(onnx_export(BATCH), batches), "onnxruntime"),
    Job("predict", "Peer: scikit-learn", lambda batches, _: in_batches(tree_act(), batches), "sklearn"),
    call(
        "distill", lambda retort, width, _: retort.distill(AGENT, retort.make(MEDIUM, size=width), seed=SEED)
    ),
    Job("distill", "Peer: DAgger", dagger, "minigrid onnxruntime sklearn", 2),
    call("distill-data", lambda retort, _, input: retort.distill(data=input, effort=0.02, seed=SEED)),
    Job(
        "distill-data",
        "Peer: scikit-learn",
        lambda _, input: fit_tree(package().Dataset(input)),
        "sklearn",
        2,
    ),
    call("check", lambda retort, count, _: retort.check(POLICY, AGENT, MEDIUM, episodes=count, seed=SEED)),
    call("export", lambda retort, _, input: retort.Program.load(input).export("out.onnx")),
    call("record", lambda retort, count, _: retort.record(AGENT, MEDIUM, "out", episodes=count, seed=SEED)),
    call("dataset-read", lambda retort, _, input: deque(retort.Dataset(input), 0)),
    Job("dataset-read", "Peer: Minari", read_minari, "minari h5py", 2),
    call("dataset-info", lambda retort, _, input: retort.Dataset(input).info),
    call(
        "explain-page",
        lambda retort, count, _: retort.explain(
            POLICY, AGENT, MEDIUM, episodes=count, seed=SEED, out="out.html"
        ),
    ),
    call("explain-gif", partial(explain, "out.gif")),
    call("explain-png", partial(explain, "out.png")),
    call(
        "verify",
        lambda retort, work, _: retort.verify(POLICY, MAZE("Small"), count_all=True, effort=work / 1000),
    ),
    call("verify-same", lambda retort, _, input: retort.verify(input, same_as=input)),
    *(
        call(f"imitate-{name}", partial(imitate, {"method": name, "effort": effort}))
        for name, effort in EFFORTS.items()
    ),
    Job("library", "Peer: Stitch", stitch, "stitch_core", 2),
    Job("train-ppo", "Peer: sb3-contrib", recurrent_ppo, "sb3_contrib minigrid", 1),
]


def main() -> None:
    if len(sys.argv) == 1:
        for job in (job for job in JOBS if all(map(find_spec, job.needs.split()))):
            print(job.feature, job.way, job.sizes, sep="\t")
        return
    feature, way, size, input = sys.argv[1:]
    work = next(job for job in JOBS if job[:2] == (feature, way)).prepare(int(size), input)
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(time.perf_counter() - wall, time.process_time() - cpu)


if __name__ == "__main__":
    main()
