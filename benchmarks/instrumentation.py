#!/usr/bin/env python3
"""What Lynx's tools cost on the llvm device: the yardstick's CUDA programs with each, over without.

Run ../shared/yardstick/run once before, which builds the programs. Fails above a tool's target.
"""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from yardstick_programs import KERNELS, ROOT, best_milliseconds

TARGETS = {"instruction-count": 1.3, "memory-efficiency": 3.0}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocelot", default=str(ROOT / "build/bin/ocelot"))
    parser.add_argument("--kernels", type=Path, default=KERNELS)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--tools", nargs="+", default=list(TARGETS))
    parser.add_argument("--scale", default="1")
    parser.add_argument("--rounds", type=int, default=3, help="the best one counts")
    args = parser.parse_args()

    ratios: dict[str, list[float]] = {tool: [] for tool in args.tools}
    print(f"{'':18}{'ms':>8}", *(f"{tool:>18}" for tool in ratios))
    for kernel in args.only or sorted(path.stem for path in args.kernels.glob("*.cu")):
        variants = [
            ["--device", "llvm"],
            *(["--device", "llvm", "--instrument", t] for t in ratios),
        ]
        plain, *others = best_milliseconds(args.ocelot, kernel, variants, args.scale, args.rounds)
        for tool, time in zip(ratios, others, strict=True):
            ratios[tool].append(time / plain)
        print(f"{kernel:18}{plain:8.2f}", *(f"{r[-1]:18.2f}" for r in ratios.values()), flush=True)
    means = {tool: geometric_mean(each) for tool, each in ratios.items()}
    print(f"{'geometric mean':26}", *(f"{mean:18.2f}" for mean in means.values()))
    return any(mean > TARGETS.get(tool, mean) for tool, mean in means.items())


if __name__ == "__main__":
    sys.exit(main())
