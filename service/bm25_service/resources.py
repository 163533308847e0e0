"""What this process may use: memory, CPUs and file descriptors.

A container's limits are those of its control groups (cgroups). Version 2 has one tree of groups, and
version 1 a tree for each controller, such as `memory`. In both, the limits of all groups above apply too.
"""

import math
import os
import resource
from collections.abc import Iterator
from pathlib import Path

_PROCESS = Path("/proc/self")


def memory_limit(process: Path = _PROCESS) -> int:
    """The bytes of memory that the container may use, or else those that the machine has."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for group in control_groups("memory", process):
        limits += _numbers(group / "memory.max", group / "memory.limit_in_bytes")
    return min(limits)


def cpu_limit(process: Path = _PROCESS) -> int:
    """How many CPUs the container can keep busy, rounded up."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in control_groups("cpu", process):
        match _numbers(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def descriptor_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def control_groups(controller: str, process: Path = _PROCESS) -> Iterator[Path]:
    """The folders of the process's group and of the groups above it, as far up as they are mounted."""
    group_paths: dict[str, Path] = {}  # by controller; the tree of version 2 has the empty name
    for line in _read(process / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        group_paths |= dict.fromkeys(controllers.split(","), Path(path))
    for line in _read(process / "mountinfo").splitlines():
        _, _, _, mounted_group, mount_point, *_, file_system, _, options = line.split(" ")
        if file_system == "cgroup2":
            group = group_paths.get("")
        elif file_system == "cgroup" and controller in options.split(","):
            group = group_paths.get(controller)
        else:
            continue
        if group and group.is_relative_to(mounted_group):
            inner = group.relative_to(mounted_group)
            yield from (mount_point / each for each in (inner, *inner.parents))


def _numbers(*files: Path) -> list[int]:
    """The numbers in those of the files that exist. `max` and `-1`, which mean no limit, are left out."""
    return [int(word) for file in files for word in _read(file).split() if word.isdecimal()]


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:  # Each version has only its own files, and only Linux has any.
        return ""
