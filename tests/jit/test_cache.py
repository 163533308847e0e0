"""Kernels that are compiled ahead of time, as in the container image. One small kernel stands for all."""

import os
import subprocess
import sys

from bm25_service.jit import cpu_levels
from bm25_service.jit.cpu_levels import LEVELS, supported_levels

PRECOMPILE = """
import numba
from bm25_service.jit.compiling import byte_array, compile_signatures
compile_signatures({("bm25_service.arrays.lines", "_count_lines"): [(numba.typeof(byte_array(b"")),)]})
"""
RUN_READ_ONLY = """
import os, sys, numba
from bm25_service.arrays.lines import count_lines
from bm25_service.jit.compiling import on_first_compilation

def refuse(*_, **__):
    raise PermissionError

os.makedirs = refuse  # numba begins every write to its cache with this
with on_first_compilation(lambda: print("compiling")):
    print(count_lines(b"a\\n"), numba.config.CPU_NAME, "numba.np.linalg" in sys.modules)
    print(count_lines(bytearray(b"a\\n")))  # a writable array is another signature
"""


def output_of(program, **variables):
    return subprocess.check_output([sys.executable, "-c", program], env=os.environ | variables, text=True)


def test_a_precompiled_level_is_loaded_from_a_read_only_folder_without_the_compiler(tmp_path):
    level = supported_levels()[0]
    output_of(PRECOMPILE, NUMBA_CACHE_DIR=str(tmp_path), NUMBA_CPU_NAME=level)
    (folder,) = tmp_path.iterdir()
    for other in LEVELS:
        (folder / other).mkdir(exist_ok=True)
    lines = output_of(RUN_READ_ONLY, NUMBA_CACHE_DIR=str(tmp_path)).splitlines()
    assert lines == [f"1 {level} False", "compiling", "1"]


def test_a_level_needs_every_feature_of_its_own_and_of_those_below(monkeypatch):
    monkeypatch.setattr(cpu_levels, "LEVELS", cpu_levels._X86_LEVELS)
    features = {feature: True for level in cpu_levels.LEVELS.values() for feature in level}
    monkeypatch.setattr(cpu_levels, "get_host_cpu_features", lambda: features)
    assert supported_levels() == ["x86-64-v4", "x86-64-v3", "x86-64-v2"]
    features["movbe"] = False
    assert supported_levels() == ["x86-64-v2"]
