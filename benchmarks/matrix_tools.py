"""Running, timing and caching the programs that the matrix needs."""

import hashlib
import json
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Record = dict[str, Any]

# As the target hardwire::hardwire sets them.
COMPILE = ["g++", "-std=c++20", "-O2", "-march=native", "-DNDEBUG"]
COMPILE += ["-fconstexpr-ops-limit=68719476736", "-fconstexpr-loop-limit=2147483647"]
COMPILE += [f"-I{ROOT / 'include'}", f"-I{ROOT / 'benchmarks'}"]
SHARED = ["-fPIC", "-fvisibility=hidden", "-shared", "-Wl,-Bsymbolic"]


class Failure(Exception):
    """A program failed, so its cells stay empty."""


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(*command: object) -> tuple[Record, str]:
    """The cost of a command and its children, and its output."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder:
        # A child of Python would inherit Python's peak memory; one of `time` starts afresh.
        peak, start, before = Path(folder, "peak"), time.perf_counter(), children_cpu()
        timed = ["time", "--format=%M", f"--output={peak}", *words]
        done = subprocess.run(timed, capture_output=True, text=True, check=False)
        wall, cpu = time.perf_counter() - start, children_cpu() - before
        if done.returncode != 0:
            raise Failure(
                f"{Path(words[0]).name} failed: {(done.stderr or done.stdout).strip()[-600:]}"
            )
        return {"cpu": cpu, "wall": wall, "mb": int(peak.read_text()) / 1024}, done.stdout


def cost(*command: object) -> Record:
    return run(*command)[0]


def digest(files: Iterable[Path], *words: str) -> str:
    total = hashlib.sha256(" ".join(words).encode())
    for file in sorted(files):
        total.update(file.read_bytes())
    return total.hexdigest()


@cache
def headers(*folders: str) -> str:
    """A digest of these folders of the library."""
    return digest(f for name in folders for f in (ROOT / "include/hardwire" / name).rglob("*.hpp"))


def cached(product: Path, key: str, make: Callable[[], Record]) -> Record:
    """Makes `product` unless it was last made from `key`. Gives what making it cost."""
    stamp = product.with_name(product.name + ".made")
    if product.exists() and stamp.exists() and json.loads(stamp.read_text())["key"] == key:
        return dict(json.loads(stamp.read_text())["cost"])
    stamp.unlink(missing_ok=True)
    spent = make()
    stamp.write_text(json.dumps({"key": key, "cost": spent}))
    return spent


@dataclass
class Bench:
    data: Path
    peers: Path
    out: Path
    bin: list[Path]
    models: list[Path]
    skip: list[str]
    seconds: float

    def program(self, name: str) -> Path:
        ready = [folder / name for folder in self.bin if (folder / name).exists()]
        return ready[0] if ready else build(name)

    def folder(self, name: str) -> Path:
        (self.out / name).mkdir(parents=True, exist_ok=True)
        return self.out / name

    def job(self, **job: object) -> Record:
        """Has bench_matrix do one job."""
        result = self.out / "job.json"
        text = json.dumps(job, default=str)
        run(self.program("bench_matrix"), f"--benchmark_min_time={self.seconds}", text, result)
        return dict(json.loads(result.read_text()))

    def google_benchmarks(self, name: str, pattern: str) -> list[Record]:
        options = ["--benchmark_format=json", f"--benchmark_min_time={4 * self.seconds}"]
        _, text = run(self.program(name), f"--benchmark_filter={pattern}", *options)
        return list(json.loads(text)["benchmarks"])


@cache
def build(target: str) -> Path:
    release = ROOT / "build/release"
    if not (release / "build.ninja").exists():
        run("cmake", "-S", ROOT, "--preset", "release")
    run("cmake", "--build", release, "--target", target)
    return release / "bin" / target
