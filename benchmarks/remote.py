#!/usr/bin/env python3
"""The remote device on loopback, against the llvm device and a raw TCP stream. Fails below a target.

Run ../shared/yardstick/run once before, and this under scripts/served.py.
"""

import argparse
import subprocess
import sys
import tempfile
from statistics import geometric_mean

from yardstick_programs import KERNELS, ROOT, best_milliseconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocelot", default=str(ROOT / "build/bin/ocelot"))
    parser.add_argument("--scale", default="1")
    parser.add_argument("--rounds", type=int, default=5, help="the best one counts")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as directory:
        program = directory + "/remote"
        source = ROOT / "benchmarks/remote.cu"
        subprocess.run(["nvcc", "-O2", "-arch=sm_80", source, "-o", program], check=True)
        command = [args.ocelot, "run", "--device", "remote", program]
        output = subprocess.check_output(command, text=True)
    print(output)
    figures = {name: float(value) for name, value in map(str.split, output.splitlines())}

    ratios = []
    for kernel in sorted(path.stem for path in KERNELS.glob("*.cu")):
        variants = [["--device", "llvm"], ["--device", "remote"]]
        local, remote = best_milliseconds(args.ocelot, kernel, variants, args.scale, args.rounds)
        ratios.append(remote / local)
        print(f"{kernel:18}{local:8.2f} ms{ratios[-1]:8.3f}", flush=True)
    print(f"{'geometric mean':29}{geometric_mean(ratios):8.3f}")
    return not (
        geometric_mean(ratios) < 1.04
        and figures["thousand_launches_ms"] < 10
        and min(figures["upload_GBps"], figures["download_GBps"]) >= figures["raw_GBps"] / 2
    )


if __name__ == "__main__":
    sys.exit(main())
