import os
import runpy
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import retort_rl
from support import ROOT

EXAMPLE = ROOT / "examples/ray_shards.py"
JUDGE = """
import os, requests
asked = []
requests.get = lambda url, **_: asked.append(url) or requests.Response()
from ray._common.usage import usage_lib
from ray._private import ray_constants
cluster = usage_lib.get_cluster_config_to_report(os.path.expanduser("~/ray_bootstrap_config.yaml"))
print(asked, cluster.cloud_provider, usage_lib.usage_stats_enabled(), ray_constants.ENABLE_RAY_CLUSTER)
"""


def test_the_example_is_private_before_it_starts_ray(tmp_path):
    """Ray's own functions judge the settings that `ray.init` would get. No cluster starts, and no request leaves."""
    seen = []
    stand_in = SimpleNamespace(init=lambda *_, **options: seen.append((dict(os.environ), options)))
    with mock.patch.dict(sys.modules, ray=stand_in), mock.patch.dict(os.environ):
        runpy.run_path(str(EXAMPLE))["connect"]("local", tmp_path)
    ((settings, options),) = seen
    assert options["resources"] == {"TPU": 0}
    run = subprocess.run(
        [sys.executable, "-c", JUDGE], env=settings, stdout=subprocess.PIPE, text=True, check=True
    )
    assert run.stdout == "[] local False False\n"


def test_a_local_cluster_gives_the_result_of_one_process(tmp_path):
    # They are given here too, so that a slip in the example's order of steps cannot reach the network.
    private = runpy.run_path(str(EXAMPLE))["private_settings"](tmp_path)
    command = [sys.executable, EXAMPLE, tmp_path, "--episodes", "25", "--shards", "3"]
    run = subprocess.run(command, env=os.environ | private, stdout=subprocess.PIPE, text=True, check=True)

    example = runpy.run_path(str(EXAMPLE))
    maze, program = example["MAZE"], retort_rl.Program.parse(example["RULES"], example["MAZE"])
    alone = retort_rl.record("accel", maze, tmp_path / "alone.retort", episodes=25)
    assert (tmp_path / "all.retort").read_bytes() == alone.path.read_bytes()
    assert str(retort_rl.check(program, "accel", maze, episodes=25)) in run.stdout
