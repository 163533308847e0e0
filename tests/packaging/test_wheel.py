import subprocess
import sys
import tarfile
import tomllib
from importlib.util import find_spec
from zipfile import ZipFile

from tests.support.api import ROOT
from tests.support.needs import need

SERVICE = ROOT / "service"


def build(target, source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True)
    (built,) = folder.iterdir()
    return built


def wheel_from_sdist(project, tmp_path):
    need(find_spec("hatchling"), "hatchling")
    with tarfile.open(build("sdist", project, tmp_path / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        sdist.extractall(tmp_path / "source")
    (source,) = (tmp_path / "source").iterdir()
    return build("wheel", source, tmp_path / "wheel")


def packed_files(wheel):
    with ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def source_files(*folders):
    paths = (path for folder in folders for path in (SERVICE / folder).rglob("[!.]*"))
    return {
        path.relative_to(SERVICE).as_posix() for path in paths if path.is_file() and path.suffix != ".pyc"
    }


def test_a_wheel_built_from_the_sdist_holds_every_module_and_static_file(tmp_path):
    packed = packed_files(wheel_from_sdist(ROOT, tmp_path))
    assert packed == source_files("bm25_service", "haystack_integrations")
    assert {"bm25_service/api/static/docs.html", "bm25_service/py.typed"} <= packed


def test_the_clients_wheel_works_without_the_rest_of_the_package(tmp_path, server):
    wheel = wheel_from_sdist(SERVICE / "client", tmp_path)
    packed = packed_files(wheel)
    assert packed == packed_files(build("wheel", SERVICE / "client", tmp_path / "direct"))
    assert packed > source_files("bm25_service/client", "haystack_integrations") | {"bm25_service/py.typed"}

    code = "from bm25_service import client; print(client.__file__, client.Client(sys.argv[2]).is_ready())"
    command = [
        sys.executable,
        "-c",
        f"import sys; sys.path.insert(0, sys.argv[1]); {code}",
        wheel,
        server.url,
    ]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output == f"{wheel}/bm25_service/client/__init__.py True\n"


def test_the_two_distributions_agree_and_neither_needs_the_other():
    full, client = (
        tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        for folder in (ROOT, SERVICE / "client")
    )
    assert (client["version"], client["requires-python"]) == (full["version"], full["requires-python"])
    assert set(client["dependencies"]) < set(full["dependencies"])
    assert client["optional-dependencies"].items() < full["optional-dependencies"].items()
    assert client["name"] not in str(full)
