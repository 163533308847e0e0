import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def for_python(lines, version):
    """The requirements that apply on Linux, by name."""
    environment = {"python_version": version, "python_full_version": f"{version}.0", "sys_platform": "linux"}
    return {
        canonicalize_name(each.name): each.specifier
        for each in map(Requirement, lines)
        if each.marker is None or each.marker.evaluate(environment)
    }


@pytest.mark.parametrize("python", ["3.11", "3.13"])
def test_the_pins_satisfy_the_declared_dependencies(pytestconfig, python):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (pytestconfig.rootpath / "service/requirements.txt").read_text("utf-8").splitlines()
    pins = for_python((line for line in lines if not line.startswith("#")), python)
    declared = project["dependencies"] + project["optional-dependencies"]["postgres"]

    for name, allowed in for_python(declared, python).items():
        assert name in pins, f"{name} is not pinned: run `make pins`"
        (pin,) = pins[name]
        assert pin.operator == "=="
        assert pin.version in allowed, f"{name}{pin} is outside {allowed}: run `make pins`"
