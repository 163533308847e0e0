"""Fuzzing against the oracle: `python -m tests.fuzz scanner -max_total_time=60`, or `filters`.

It needs atheris. Kernels run with bounds checks, so a stray index is an exception and not silent damage.
"""

import inspect
import os
import sys
import tempfile
from pathlib import Path

os.environ |= {
    "NUMBA_BOUNDSCHECK": "1",
    "NUMBA_CACHE_DIR": str(Path(tempfile.gettempdir(), "bm25-checked-kernels")),
}

import atheris

from bm25_service.analysis import analyzer, folding, offsets
from bm25_service.index.metadata import keys as metadata_keys
from bm25_service.search.query import conditions
from tests.fuzz import targets
from tests.oracle import analysis, filters

# numba cannot compile instrumented code, so coverage comes from the Python around the kernels and the oracle.
for module in (analyzer, folding, offsets, metadata_keys, conditions, targets, analysis, filters):
    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            atheris.instrument_func(function)

atheris.Setup([sys.argv[0], *sys.argv[2:]], getattr(targets, sys.argv[1]))
atheris.Fuzz()
