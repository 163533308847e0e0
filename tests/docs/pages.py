"""Reads the manual's pages, and runs their `console` examples in a real shell."""

import doctest
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.api import ROOT
from tests.support.needs import need
from tests.support.server import clean_environment

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
_END_OF_OUTPUT = "\x1e"


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def read_for(server, name):
    """The page, with the server's port in place of the default one."""
    return read(name).replace(":8000", f":{server.port}")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def check_examples(page, server, folder, **variables):
    """Run the page's commands in one shell, with `folder` as its home, and compare what each prints."""
    need(shutil.which("jq"), "jq")
    examples = [example for block in blocks(page, "console") for example in _examples(block)]
    assert examples
    script = "".join(
        f"{command}\nprintf '{_END_OF_OUTPUT}%s{_END_OF_OUTPUT}' $?\n" for command, _ in examples
    )
    environment = clean_environment(url=server.url) | {"HOME": str(folder)} | variables
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    shell = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    *results, rest = shell.stdout.split(_END_OF_OUTPUT)
    assert not rest
    wrong = [
        f"$ {command}\nshown:   {shown}\nprinted: {printed}\nstatus:  {status}"
        for (command, shown), printed, status in zip(examples, results[::2], results[1::2], strict=True)
        if status != "0" or not _shows(shown.strip(), printed.strip())
    ]
    assert not wrong, "\n\n".join(wrong)


def _examples(block):
    """Each command, and the output that is shown for it. An open quote or a backslash continues a command."""
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *lines = example.splitlines()
        while not _is_whole(command):
            command += "\n" + lines.pop(0)
        yield command, "\n".join(lines)


def _is_whole(command):
    try:
        shlex.split(command)
    except ValueError:
        return False
    return True


def _shows(shown, printed):
    """In a JSON object, `...` stands for further keys, and numbers are rounded. Elsewhere it is any text."""
    if not (shown.startswith("{") and printed.startswith("{")):
        return doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
    abridged = json.loads(shown.replace("...}", '"...": null}'))
    answer = json.loads(printed, parse_float=lambda text: round(float(text), 4))
    return _abridges(abridged, answer)


def _abridges(shown, value):
    if isinstance(shown, dict) and isinstance(value, dict):
        keys = shown.keys() - {"..."}
        has_its_keys = keys < value.keys() if "..." in shown else keys == value.keys()
        return has_its_keys and all(_abridges(shown[key], value[key]) for key in keys)
    if isinstance(shown, list) and isinstance(value, list):
        return len(shown) == len(value) and all(map(_abridges, shown, value))
    return shown == value
