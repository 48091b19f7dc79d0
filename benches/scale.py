#!/usr/bin/env python3
"""Time the product on generated projects, each large in one way.

    scale.py [--product PATH/TO/unnoticed] [NAME...]

The Python projects need pytest in the interpreter that runs this. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from race import build_product

Files = dict[str, str]

PYTHON_FUNCTION = """
def fee_{n}(amount):
    if amount > {n}:
        return amount + {n} + 1
    return amount
"""
PYTHON_TEST = """
def test_fee_{n}_{case}():
    assert [fees.fee_{n}({n} + it) for it in (0, 1)] == [{n}, 2 * {n} + 2]
"""
RUST_FUNCTION = """
pub {const}fn fee_{n}(amount: u64) -> u64 {{
    if amount > {n} {{
        return amount + {n} + 1;
    }}
    amount
}}
"""
RUST_TEST = """
#[test]
fn fee_{n}_is_due_above_{n}() {{
    assert_eq!([0, 1].map(|it| fee_{n}({n} + it)), [{n}, 2 * {n} + 2]);
}}
"""
TESTS_PER_FILE = 200


@dataclass
class Run:
    seconds: float
    megabytes: float
    report: dict[str, Any]

    def phase(self, name: str) -> float:
        return float(sum(it["seconds"] for it in self.report["timings"] if it["phase"] == name))

    def __str__(self) -> str:
        return (
            f"{self.seconds:.2f} s, {len(self.report['mutants'])} mutants, {self.megabytes:.0f} MB"
        )


class Project:
    """A repository with `base` on main and `change` on top of it."""

    def __init__(self, product: Path, folder: Path, base: Files, change: Files) -> None:
        self.product, self.folder = product, Path(tempfile.mkdtemp(dir=folder))
        self.git("init", "-qb", "main")
        self.commit({".gitignore": "target\n__pycache__\nCargo.lock\n", **base})
        self.git("checkout", "-qb", "change")
        self.commit(change)

    def git(self, *arguments: str) -> None:
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, check=True)

    def commit(self, files: Files) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self.git("add", "-A")
        self.git("commit", "-qm", "commit")

    def run(self, *arguments: str) -> Run:
        """The memory is the peak of the product's own process, without the tests."""
        environment = os.environ | {"UNNOTICED_CACHE_DIR": f"{self.folder}-cache"}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        command = [str(self.product), *arguments, "--base=main", "--format=json"]
        started, peak = time.monotonic(), 0
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
            )
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")[2]
                peak = int(status.split()[0]) if status else peak
                time.sleep(0.005)
            seconds = time.monotonic() - started
            if child.returncode not in (0, 1):
                sys.exit(f"`{' '.join(arguments)}` ended with status {child.returncode}")
            output.seek(0)
            return Run(seconds, peak / 1024, json.load(output))


Make = Callable[[Files, Files], Project]


def python(functions: int, tests: int, other_files: int = 0) -> tuple[Files, Files]:
    cases = [PYTHON_TEST.format(n=it % functions + 2, case=it) for it in range(tests)]
    base = {
        "pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['.']\ntestpaths = 'tests'\n"
    }
    base |= {f"data/{it // 100}/{it}.txt": f"{it}\n" for it in range(other_files)}
    for start in range(0, tests, TESTS_PER_FILE):
        some = "".join(cases[start : start + TESTS_PER_FILE])
        base[f"tests/test_{start}.py"] = f"import fees\n{some}"
    return base, {"fees.py": "".join(PYTHON_FUNCTION.format(n=n + 2) for n in range(functions))}


def rust_source(functions: int, const: str = "") -> str:
    pair = RUST_FUNCTION + RUST_TEST
    return "".join(pair.format(n=n + 2, const=const) for n in range(functions))


def manifest(name: str) -> str:
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'


def rust(functions: int, const: str = "") -> tuple[Files, Files]:
    base = {"Cargo.toml": manifest("fees"), "src/lib.rs": ""}
    return base, {"src/lib.rs": rust_source(functions, const)}


def reruns(make: Make) -> None:
    """A diff of 1,000 lines, on which one boundary has no test."""
    for language, (base, change) in (("python", python(200, 199)), ("rust", rust(83))):
        if language == "rust":
            change["src/lib.rs"] += RUST_FUNCTION.format(n=999, const="")
        project = make(base, change)
        first = project.run("run")
        print(f"{language}: first {first}; unchanged {project.run('run').seconds:.2f} s", end="; ")
        print(f"list {project.run('list').seconds:.2f} s", end="; ")
        print(f"recheck {project.run('recheck', first.report['findings'][0]['id']).seconds:.2f} s")


def tenfold(make: Make) -> None:
    pairs = {
        "python mutants": (python(20, 200), python(200, 200)),
        "python tests": (python(20, 500), python(20, 5000)),
        "files": (python(20, 200, 5000), python(20, 200, 50000)),
        "rust mutants and tests": (rust(20), rust(200)),
    }
    for name, sizes in pairs.items():
        small, large = (make(*size).run("run") for size in sizes)
        print(f"{name}: {large.seconds / small.seconds:.1f}x ({small}; {large})")


def memory(make: Make) -> None:
    print(f"20,000 tests: {make(*python(1300, 20000)).run('run')}")


def jobs(make: Make) -> None:
    for language, files in (("python", python(100, 200)), ("rust", rust(200))):
        one, two = (make(*files).run("run", f"--jobs={it}").phase("mutants") for it in (1, 2))
        print(f"{language}: {one / two:.1f}x in the mutant phase ({one:.2f} s, {two:.2f} s)")


def const_fns(make: Make) -> None:
    plain, const = (make(*rust(10, it)).run("run") for it in ("", "const "))
    print(f"{const}, {const.phase('real-edits'):.2f} s in real edits; without `const` {plain}")


def workspace(make: Make) -> None:
    """Twenty members in chains of four. The change is at the root of one chain."""
    base = {"Cargo.toml": '[workspace]\nmembers = ["m*"]\nresolver = "2"\n'}
    for n in range(20):
        uses = f'[dependencies]\nm{n - 1} = {{ path = "../m{n - 1}" }}\n' if n % 4 else ""
        base |= {f"m{n}/Cargo.toml": manifest(f"m{n}") + uses, f"m{n}/src/lib.rs": rust_source(5)}
    project = make(base, {"m0/src/lib.rs": rust_source(10)})
    run, started = project.run("run"), time.monotonic()
    subprocess.run(["cargo", "test", "-q"], cwd=project.folder, check=True, capture_output=True)
    built = Path(f"{project.folder}-cache").glob("**/.fingerprint/m*")
    members = {unit.name.partition("-")[0] for unit in built}
    print(f"{run}; {len(members)} members built; plain {time.monotonic() - started:.2f} s")


def long_suite(make: Make) -> None:
    """120 Rust tests that take a second each, and a change to five of the functions."""
    pause = "std::thread::sleep(std::time::Duration::from_secs(1)); assert_eq!"
    old, new = (rust_source(it).replace("assert_eq!", pause) for it in (115, 120))
    project = make({"Cargo.toml": manifest("fees"), "src/lib.rs": old}, {"src/lib.rs": new})
    started = time.monotonic()
    subprocess.run(["cargo", "test", "-q"], cwd=project.folder, check=True, capture_output=True)
    plain = time.monotonic() - started
    print(f"{project.run('run', '--changed-lines-only')}; plain {plain:.1f} s")


def main() -> None:
    every = (reruns, tenfold, memory, jobs, const_fns, workspace, long_suite)
    benches = {it.__name__: it for it in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--product", type=lambda path: Path(path).resolve())
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(benches))
    args = parser.parse_args()
    product = args.product or build_product()
    for name in args.names or benches:
        print(f"# {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            benches[name](lambda base, change: Project(product, Path(folder), base, change))


if __name__ == "__main__":
    main()
