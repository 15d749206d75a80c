"""The `retort` command."""

import signal
import sys

from . import _native
from ._runtime import find_runtime


def main() -> None:
    arguments = sys.argv[1:]
    find_runtime("cuda" if {"cuda", "--device=cuda"} & set(arguments) else "cpu")
    # Python's own handler would only take note, and no Python runs until the command ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["retort", *arguments]))


if __name__ == "__main__":
    main()
