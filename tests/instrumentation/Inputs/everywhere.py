"""everywhere.py BUILD SCRATCH ARGUMENTS...: the counts of `ocelot run`, which all devices must share."""

import json
import os
import subprocess
import sys
from pathlib import Path

build, scratch, *arguments = sys.argv[1:]
serial = Path(scratch + ".ocelot")
serial.write_text("executive: { warpSize: 1 }")
settings = [
    ("emulated", {}),
    ("llvm", {}),
    ("llvm", {"OCELOT_HOST_CPU": "x86-64-v3"}),
    ("llvm", {"OCELOT_CONFIG": str(serial)}),
    ("opencl", {}),
    ("nvidia", {"OCELOT_NVIDIA_DRIVER": f"{build}/lib/libcuda.so.1"}),
]


def counts(device, variables):
    report = Path(scratch + ".json")
    command = ["ocelot", "run", "--device", device, "--report", str(report), *arguments]
    subprocess.run(command, env=os.environ | variables, check=True)
    launches = json.loads(report.read_text())["launches"]
    assert launches and all(launch["device"] == device for launch in launches)
    return [
        f"{launch['kernel']} {tool} {json.dumps(results)}".replace('"', "")
        for launch in launches
        for tool, results in launch["tools"].items()
    ]


expected = counts(*settings[0])
for setting in settings[1:]:
    got = counts(*setting)
    if got != expected:
        differences = [f"{a}\n  not {b}" for a, b in zip(got, expected) if a != b]
        sys.exit(f"{setting} differs from the emulator:\n" + "\n".join(differences))
print("\n".join(expected))
