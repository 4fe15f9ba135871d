"""Times the CUDA programs that ../shared/yardstick/run has built."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
KERNELS = ROOT.parent / "shared/yardstick/kernels"


def program_of(kernel: str) -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("YARDSTICK_CACHE") or user_cache / "ocelot-yardstick")
    built = sorted(cache.glob(f"build/*/{kernel}-*/cuda"), key=lambda path: path.stat().st_mtime)
    if not built:
        sys.exit(f"the yardstick has not built {kernel}")
    return built[-1]


def best_milliseconds(
    ocelot: str, kernel: str, variants: Sequence[Sequence[str]], scale: str, rounds: int
) -> list[float]:
    """For each list of options to `ocelot run`. The variants take turns."""

    def once(options: Sequence[str]) -> float:
        command = [ocelot, "run", *options, str(program_of(kernel)), scale]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return float(re.findall(r"median_ms=(\S+)", output)[0])

    return list(map(min, zip(*([*map(once, variants)] for _ in range(rounds)), strict=True)))
