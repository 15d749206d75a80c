"""The Python blocks of the manual's other pages."""

import runpy

import numpy as np
import pytest
import retort_rl
import torch
from pages import pages_with
from support import FOLLOWER, MAZE, ROOT, run_page

FIXTURES = ROOT / "oracles/tests/fixtures"


def test_no_page_is_left_out():
    tried = {"README.md", "docs/agents.md", "docs/language.md", "docs/python.md"}
    assert {page.name for page in pages_with("python")} == tried


def test_the_readme_distils_a_model(ppo, tmp_path):
    assert run_page("README.md", tmp_path, model=ppo).program.report.program.return_ > 300


def test_an_exported_program_is_called_as_shown(tmp_path):
    program, (seen, _) = retort_rl.Program.parse(FOLLOWER, MAZE), retort_rl.make(MAZE).reset(seed=0)
    program.export(tmp_path / "distilled.py")
    batch = {name: np.array([value]) for name, value in seen.items()}
    given = {"observation": seen, "observations": batch, "state": None, "episode_starts": np.array([True])}
    ran = run_page("docs/language.md", tmp_path, **given)
    assert [ran.action] == ran.actions.tolist() == [program.act(seen)]


@pytest.mark.filterwarnings("ignore")
def test_an_exported_agent_reproduces_its_trace(tmp_path):
    imports, networks = (runpy.run_path(str(FIXTURES / name)) for name in ["recipe.py", "networks.py"])
    page = run_page("docs/agents.md", tmp_path, **imports)
    agent, env = networks["Raw"](networks["Accel"](4)), retort_rl.make(MAZE)

    def steps():
        seen, state = env.reset(seed=0)[0], [torch.zeros(1, 1, 4)] * 2
        for step in range(12):
            seen = {name: torch.tensor(seen[name]) for name in ["image", "direction"]}
            scores, *state = agent(seen["image"][None], seen["direction"][None], *state)
            yield step == 0, seen, scores[0], step % 3
            seen = env.step(step % 3)[0]

    page.write_trace(tmp_path / "trace.jsonl", steps())
    page.export(agent, 4, tmp_path / "agent.onnx", dynamo=False)
    (tmp_path / "agent.toml").write_text('model = "agent.onnx"\ntrace = "trace.jsonl"\n')
    report = retort_rl.check(
        retort_rl.Program.parse(FOLLOWER, MAZE), tmp_path / "agent.toml", MAZE, episodes=2
    )
    assert report["binding_confirmed"]
