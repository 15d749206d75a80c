"""The manual's shell blocks, run by bash, and the commands that its prose and the command's help quote."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import stand_in
from pages import PAGES, ROOT, pages_with

NOT_RUN = {
    "PYO3_BUILD_EXTENSION_MODULE=1": "it builds the package in the clone, as .ci/run does",
    "cargo install cargo-fuzz": "it fuzzes for an hour",
}
# What a page takes the reader to have already, beside `distilled.policy` and the DoorKey agent's files.
GIVEN = {
    "docs/explain.md": """
        printf '>.G' >counterexample.txt
        retort record --out maze.retort
        retort imitate --data maze.retort --length 5 --out tasks""",
    "docs/verify.md": "cp distilled.policy edited.policy; cp distilled.policy original.policy",
    "models/README.md": "mkdir -p models/{codet5,libt5,dreamcoder}",
}
PRELUDE = "set -eu\n" + "".join(
    f'{name}() {{ {shlex.join([sys.executable, stand_in.__file__, name])} "$@"; }}\n'
    for name in stand_in.PROGRAMS
)


def bash(script):
    # Cargo must find its toolchain, though ~ is the scratch folder.
    rust = {f"{name.upper()}_HOME": str(Path.home() / f".{name}") for name in ["cargo", "rustup"]}
    settings = rust | dict(os.environ) | {"HOME": os.getcwd()}
    return subprocess.run(
        ["bash", "-c", script], env=settings, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


@pytest.mark.parametrize("page", pages_with("sh"), ids=str)
def test_the_shell_blocks_run(page, retort, maze_policy):
    for folder in ["benches/agents", "policies/programs"]:
        shutil.copytree(ROOT / folder, folder)
    for name in ["agent.onnx", "minigrid_doorkey5_ppo.onnx"]:
        retort("export", "policies/programs/doorkey.policy", "--to", "onnx", "--out", name)
    blocks = [block for block in page.blocks("sh") if not block.startswith(tuple(NOT_RUN))]
    printed = bash(PRELUDE + "\n".join([GIVEN.get(page.name, ""), *blocks]))
    for output in page.blocks("output"):
        assert output in printed


def test_every_excuse_is_used():
    blocks = [block for page in PAGES for block in page.blocks("sh")]
    assert all(any(block.startswith(start) for block in blocks) for start in NOT_RUN)


def known_options(arguments):
    """Prose leaves out values, and writes FILE for others, so only the names of options can be checked."""
    path = [word for word in arguments[: 2 if arguments[0] in ("train", "dataset") else 1] if word.isalnum()]
    answer = stand_in.command(*path, "--help", capture_output=True)
    assert answer.returncode == 0, arguments
    for option in filter(re.compile(r"--\w").match, arguments):
        assert re.search(rf"^ +(-., )?{option}\b", answer.stdout, re.MULTILINE), arguments


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_commands_in_prose_name_what_exists(page):
    checks = stand_in.PROGRAMS | {
        "retort": known_options,
        "cargo": lambda words: stand_in.cargo(words, known_options),
    }
    for span in page.inline("code_inline"):
        if quoted := re.fullmatch(rf"(?:[A-Z_]+=\S+ )*({'|'.join(checks)}) (.+)", span.content):
            checks[quoted[1]](shlex.split(quoted[2]))


def test_the_examples_in_the_help_parse(retort):
    commands = re.findall(r"^  ([a-z]+)  ", retort("--help"), re.MULTILINE)
    texts = [retort("--help"), *(retort("help", name) for name in commands if name != "help")]
    examples = re.findall(r"^  retort (.+)", "".join(texts), re.MULTILINE)
    assert len(examples) > 5
    for example in examples:
        stand_in.parse(shlex.split(example))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("retort ex", "explain export"),
        ("retort distill --max", "--max-tests"),
        ("retort export a.policy --to r", "rust rules"),
        ("retort check --env Cart", "CartPole-v1"),
        ("retort train ppo --env Mountain", "MountainCar-v0"),
    ],
)
def test_bash_completes(line, offered):
    words = line.split()
    call = f"COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}; _retort retort {words[-1]} {words[-2]}"
    assert bash(f'eval "$("$RETORT" completions bash)"; {call}; echo "${{COMPREPLY[*]}}"').strip() == offered
