#!/usr/bin/env python3
"""What Lynx's tools cost on the llvm device: the yardstick's CUDA programs with each, over without.

Run ../shared/yardstick/run once before, which builds the programs. Fails above a tool's target.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parent.parent
TARGETS = {"instruction-count": 1.3, "memory-efficiency": 3.0}


def program_of(kernel: str) -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = Path(os.environ.get("YARDSTICK_CACHE") or user_cache / "ocelot-yardstick")
    built = sorted(cache.glob(f"build/*/{kernel}-*/cuda"), key=lambda path: path.stat().st_mtime)
    if not built:
        sys.exit(f"the yardstick has not built {kernel}")
    return built[-1]


def milliseconds(ocelot: str, program: Path, tool: str, scale: str) -> float:
    options = ["--instrument", tool] if tool else []
    command = [ocelot, "run", "--device", "llvm", *options, str(program), scale]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"median_ms=(\S+)", output)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocelot", default=str(ROOT / "build/bin/ocelot"))
    parser.add_argument("--kernels", type=Path, default=ROOT.parent / "shared/yardstick/kernels")
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--tools", nargs="+", default=list(TARGETS))
    parser.add_argument("--scale", default="1")
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")
    args = parser.parse_args()

    ratios: dict[str, list[float]] = {tool: [] for tool in args.tools}
    print(f"{'':18}{'ms':>8}", *(f"{tool:>18}" for tool in ratios))
    for kernel in args.only or sorted(path.stem for path in args.kernels.glob("*.cu")):
        program = program_of(kernel)
        rounds = [
            [milliseconds(args.ocelot, program, tool, args.scale) for tool in ["", *ratios]]
            for _ in range(args.rounds)
        ]
        plain, *others = map(min, zip(*rounds, strict=True))
        for tool, time in zip(ratios, others, strict=True):
            ratios[tool].append(time / plain)
        print(f"{kernel:18}{plain:8.2f}", *(f"{r[-1]:18.2f}" for r in ratios.values()), flush=True)
    means = {tool: geometric_mean(each) for tool, each in ratios.items()}
    print(f"{'geometric mean':26}", *(f"{mean:18.2f}" for mean in means.values()))
    return any(mean > TARGETS.get(tool, mean) for tool, mean in means.items())


if __name__ == "__main__":
    sys.exit(main())
