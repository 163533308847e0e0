import re
import subprocess
import sys

import click
import pytest

from bm25_service.cli import main
from bm25_service.client import Client
from tests.support.api import ROOT

MANUAL = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
BORROWED = {"evaluate": ["query"], "tune": ["query", "evaluate"]}  # sections whose options a command shares


def section(title):
    return MANUAL.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize("command", ["ingest", "query", "export", "token", "evaluate", "tune"])
def test_the_manual_has_every_option(command):
    options = [option for option in main.commands[command].params if isinstance(option, click.Option)]
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    shared = "".join(map(section, ["Connecting", *BORROWED.get(command, [])]))
    assert flags <= set(re.findall(r"--?[\w-]+", shared + section(command)))


def test_the_manual_has_every_method_of_the_client():
    methods = {method for method in vars(Client) if not method.startswith("_")}
    assert methods <= set(re.findall(r"`(\w+)", (ROOT / "docs" / "client.md").read_text(encoding="utf-8")))


def test_starting_up_loads_nothing_heavy():
    code = "import sys, bm25_service.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"flask", "numba", "numpy"}.isdisjoint(loaded.split())
