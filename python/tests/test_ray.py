import os
import runpy
import subprocess
import sys

import retort_rl
from support import ROOT

EXAMPLE = ROOT / "examples/ray_shards.py"


def test_a_local_cluster_gives_the_result_of_one_process(tmp_path):
    # Even with statistics off, Ray asks the clouds' metadata services where it runs, unless this file says so.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    # The last setting keeps it on loopback, on Linux too.
    private = {
        "HOME": str(tmp_path),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    command = [sys.executable, EXAMPLE, tmp_path, "--episodes", "25", "--shards", "3"]
    run = subprocess.run(command, env=os.environ | private, stdout=subprocess.PIPE, text=True, check=True)

    example = runpy.run_path(str(EXAMPLE))
    maze, program = example["MAZE"], retort_rl.Program.parse(example["RULES"], example["MAZE"])
    alone = retort_rl.record("accel", maze, tmp_path / "alone.retort", episodes=25)
    assert (tmp_path / "all.retort").read_bytes() == alone.path.read_bytes()
    assert str(retort_rl.check(program, "accel", maze, episodes=25)) in run.stdout
