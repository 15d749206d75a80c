"""The blocks that show a file, and the rule that every block is tried somewhere."""

import json
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from pages import PAGES, ROOT, Page, pages_with

# `sh` and `output` are run by test_shell.py, `python` by python/tests/test_{recipes,snippets}.py, and `rust` as doctests.
TRIED = {"sh", "output", "python", "rust", "rust,ignore", "policy", "level", "toml"}
# The `text` blocks, by their first words.
ILLUSTRATIONS = {
    "A program of": "the agent's figures depend on the processor's rounding; the program's are tested below",
    "step 6: right": "one step of a program that the page does not show",
    "refuted: the programs part": "the answer for two programs that the page does not show",
    "(place + (x": "a formula, which tests/dataset/reference_reader.py follows",
}


def each(language):
    blocks = [(page, block) for page in pages_with(language) for block in page.blocks(language)]
    return pytest.mark.parametrize("block", [pytest.param(block, id=page.name) for page, block in blocks])


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_every_block_is_tried_or_has_a_reason(page):
    for block in (token for token in page.tokens if token.type in ("fence", "code_block")):
        assert block.info in TRIED or block.content.startswith(tuple(ILLUSTRATIONS)), block.content
    if page.blocks("rust"):
        assert f'include_str!("../{page.name}")' in (ROOT / "src/manual.rs").read_text()


@each("policy")
def test_a_policy_plays(block, retort):
    retort("run", saved("shown.policy", block), "--episodes", 1)


@each("level")
def test_a_level_is_played(block, retort):
    retort("run", "random", "--env", saved("level.txt", block), "--episodes", 1)


@each("toml")
def test_a_library_or_a_description_loads(block, retort, maze_policy):
    if "function" in tomllib.loads(block):
        retort("learn", "--programs", maze_policy, "--out", ".")
        vocabulary = re.search(r"^\[vocabulary.*", Path("library.toml").read_text(), re.MULTILINE | re.DOTALL)
        retort(
            "dream", "--library", saved("shown.toml", block + vocabulary[0]), "--count", 9, "--out", "a.jsonl"
        )
    else:
        shutil.copy(ROOT / "oracles/tests/fixtures/accel_unscaled.onnx", "agent.onnx")
        shutil.copy(ROOT / "oracles/tests/fixtures/accel.jsonl", "trace.jsonl")
        retort("run", saved("shown.toml", block), "--episodes", 1)


@each("rust,ignore")
def test_an_exported_module_is_called_as_shown(block, retort, maze_policy):
    retort("export", maze_policy, "--to", "rust", "--out", "distilled.rs")
    module, calls = block.split("\n", 1)
    saved("main.rs", f"{module} fn main() {{ let image = [1; 75]; {calls} assert!(action < 3); }}")
    subprocess.run(["rustc", "--edition=2024", "-Awarnings", "main.rs"], check=True)
    subprocess.run(["./main"], check=True)


def test_the_readmes_check_is_that_of_its_program(retort):
    readme = Page("README.md")
    (program,), (check,) = readme.blocks("policy"), readme.blocks("text")
    played = json.loads(retort("run", saved("shown.policy", program), "--json"))
    assert re.search(
        rf"^program +return {played['return']:.3f} .* solved +{played['solved']:.1%}", check, re.MULTILINE
    )
    size = json.loads(retort("check", "shown.policy", "--oracle", "random", "--episodes", 1, "--json"))[
        "tests"
    ]
    assert check.startswith(f"A program of {size} tests")
