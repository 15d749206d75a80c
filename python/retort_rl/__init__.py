"""Retort turns a black-box agent into a small readable program that runs in its place and is checked against it.

```
program = retort_rl.distill(model, "CartPole-v1")
print(program)
print(retort_rl.check(program, model, "CartPole-v1"))
```
"""

from . import _native, _plugin
from ._agents import from_factory, from_scores
from ._dataset import Dataset, Episode, load_dataset
from ._distill import Interrupted, distill
from ._explain import Explanation, explain
from ._jobs import check, merge_datasets, merge_reports, record
from ._native import RetortError, env_ids
from ._oracle import load_oracle
from ._paper import imitate
from ._plugin import Env, VectorEnv, make, make_vec
from ._program import Program
from ._report import Report
from ._runtime import runtime
from ._verify import verify

__version__ = _native.VERSION
__all__ = [
    "Dataset",
    "Env",
    "Episode",
    "Explanation",
    "Interrupted",
    "Program",
    "Report",
    "RetortError",
    "VectorEnv",
    "check",
    "distill",
    "env_ids",
    "explain",
    "from_factory",
    "from_scores",
    "imitate",
    "load_dataset",
    "load_oracle",
    "make",
    "make_vec",
    "merge_datasets",
    "merge_reports",
    "record",
    "runtime",
    "verify",
]

_plugin.register()
