import os

import pytest

from bm25_service.config import Config, Limits, Performance
from bm25_service.resources import cpu_limit, memory_limit

MIB = 1 << 20
V2 = "30 20 0:26 {root} {folder} rw shared:4 - cgroup2 cgroup2 rw"
V1 = (
    "31 20 0:27 {root} {folder}/memory rw - cgroup cgroup rw,memory\n"
    "32 20 0:28 {root} {folder}/cpu rw - cgroup cgroup rw,cpu,cpuacct"
)
V1_GROUPS = "4:memory:/pod/app\n3:cpu,cpuacct:/pod/app\n0::/"


@pytest.fixture(autouse=True)
def _large_machine(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for variable in [each for each in os.environ if each.startswith("BM25_")]:
        monkeypatch.delenv(variable)


@pytest.mark.parametrize(
    ("mounts", "root", "groups", "files"),
    [
        (V2, "/", "0::/", {"memory.max": 512 * MIB, "cpu.max": "250000 100000"}),
        (
            V2,
            "/",
            "0::/pod/app",
            {
                "pod/memory.max": 512 * MIB,
                "pod/cpu.max": "300000 100000",
                "pod/app/memory.max": "max",
                "pod/app/cpu.max": "max 100000",
            },
        ),
        (
            V1,
            "/pod",
            V1_GROUPS,
            {
                "memory/memory.limit_in_bytes": 9223372036854771712,
                "memory/app/memory.limit_in_bytes": 512 * MIB,
                "cpu/cpu.cfs_quota_us": 150000,
                "cpu/cpu.cfs_period_us": 50000,
                "cpu/app/cpu.cfs_quota_us": -1,
                "cpu/app/cpu.cfs_period_us": 100000,
            },
        ),
    ],
    ids=["version 2", "version 2, nested", "version 1, nested"],
)
def test_the_tightest_limit_of_any_enclosing_cgroup_holds(tmp_path, mounts, root, groups, files):
    files = files | {"cgroup": groups, "mountinfo": mounts.format(root=root, folder=tmp_path)}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert (memory_limit(tmp_path), cpu_limit(tmp_path)) == (512 * MIB, 3)


def test_without_cgroups_the_machine_is_the_limit(tmp_path):
    assert memory_limit(tmp_path) > 512 * MIB
    assert cpu_limit(tmp_path) == 64


def test_defaults_follow_the_memory_and_a_setting_wins(tmp_path, monkeypatch):
    monkeypatch.setenv("BM25_MEMORY_BYTES", str(64 << 30))
    large = Config.from_environment(data_dir=tmp_path)
    assert (large.limits, large.performance) == (Limits(), Performance())

    monkeypatch.setenv("BM25_MEMORY_BYTES", str(512 * MIB))
    monkeypatch.setenv("BM25_SEAL_BYTES", str(100 * MIB))
    small = Config.from_environment(data_dir=tmp_path)
    assert (small.memory_bytes, small.default_workers) == (512 * MIB, 1)
    assert (small.performance.segment_bytes // MIB, small.limits.max_document_bytes) == (85, 2 * MIB)
    assert small.performance.seal_bytes == 100 * MIB
