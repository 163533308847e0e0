import subprocess
import sys
import tarfile
from importlib.util import find_spec
from zipfile import ZipFile

from tests.support.needs import need


def build(target, source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True)
    (built,) = folder.iterdir()
    return built


def test_a_wheel_built_from_the_sdist_holds_every_module_and_static_file(pytestconfig, tmp_path):
    need(find_spec("hatchling"), "hatchling")
    with tarfile.open(build("sdist", pytestconfig.rootpath, tmp_path / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        sdist.extractall(tmp_path / "source")
    (source,) = (tmp_path / "source").iterdir()
    with ZipFile(build("wheel", source, tmp_path / "wheel")) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}

    service = pytestconfig.rootpath / "service"
    files = (path for path in service.glob("*/**/[!.]*") if path.is_file())
    assert packed == {path.relative_to(service).as_posix() for path in files if path.suffix != ".pyc"}
    assert {"bm25_service/api/static/docs.html", "bm25_service/py.typed"} <= packed
