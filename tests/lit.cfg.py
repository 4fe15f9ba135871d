"""File-driven tests. Run some by hand with: lit --param build=build tests/FOLDER"""

import os
import sys
from pathlib import Path

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()

sys.dont_write_bytecode = True
sys.path.append(str(tests))
from lit_format import TestsWithCommands

config.name = "ocelot"
config.test_format = TestsWithCommands()
config.suffixes = [".ptx", ".test", ".cu"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests" / "lit")

# Tests call tools by their plain names: ocelot; LLVM 22's clang, FileCheck, not and split-file; and
# the user's nvcc and ptxas.
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), "/usr/lib/llvm-22/bin", os.environ["PATH"]]
)
config.substitutions += [("%{build}", str(build)), ("%{root}", str(tests.parent))]
# Runs a program on the nvidia device, with our own libcuda.so.1 as its driver.
driver = build / "lib" / "libcuda.so.1"
config.substitutions.append(
    ("%{nvidia}", f'env OCELOT_NVIDIA_DRIVER="{driver}" ocelot run --device nvidia')
)
# Runs a program on the loader's OpenCL devices, or on Oclgrind, whose interpreter lacks some of the
# intrinsics that its optimizer makes.
config.substitutions += [
    ("%{opencl}", "ocelot run --device opencl"),
    (
        "%{oclgrind}",
        "env OCELOT_CACHE_MEBIBYTES=0 OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so"
        " OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 OCLGRIND_BUILD_OPTIONS=-cl-opt-disable"
        " ocelot run --device opencl",
    ),
]
# Runs a command while a server of its own offers the remote device.
config.substitutions.append(("%{served}", f'python3 "{tests.parent}/scripts/served.py"'))
config.environment["OCELOT_VERIFY"] = "true"
