#!/usr/bin/env python3
"""Runs a command while servers of its own, with a secret of their own, offer the remote devices."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager


@contextmanager
def server(command: Sequence[str]) -> Iterator[tuple[str, "subprocess.Popen[str]"]]:
    """Gives HOST:PORT once the command, an `ocelot serve`, listens there."""
    with subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline() if process.stderr else ""
            found = re.search(r" on (\S+),", line)
            if not found:
                sys.exit(line)
            yield found[1], process
        finally:
            process.kill()


@contextmanager
def private_secret() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as directory:
        os.environ["OCELOT_SECRET_FILE"] = directory + "/secret"
        yield directory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocelot", default="ocelot")
    parser.add_argument("--devices", default="llvm", help="a server for each, with commas between")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    with private_secret(), ExitStack() as stack:
        places = [
            stack.enter_context(server([args.ocelot, "serve", "--device", device]))[0]
            for device in args.devices.split(",")
        ]
        return subprocess.call(args.command, env=os.environ | {"OCELOT_REMOTE": ",".join(places)})


if __name__ == "__main__":
    sys.exit(main())
