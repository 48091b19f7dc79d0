"""The pytest plugin that runs the tests of one request, and reports on each as it ends."""

from __future__ import annotations

import _imp
import contextlib
import gc
import os
import select
import sys
from collections.abc import Generator
from errno import EFBIG, ENOSPC
from importlib.machinery import SourceFileLoader
from itertools import dropwhile
from json import loads
from os import _exit, getpid
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage
from types import CodeType
from typing import Any, NamedTuple

import pytest
import unnoticed_probes as probes
import unnoticed_site
from _pytest.assertion import rewrite
from unnoticed_seal import Seal, open_files
from unnoticed_server import ARGUMENTS, HANDOVER, Channel, Request, can_fork, libraries, serve

Names = dict[pytest.Item, str]
QUICK_SECONDS = 0.05
LOG = os.path.join(unnoticed_site.RUN, f"slot-{os.environ['UNNOTICED_SLOT']}.log")
_stat, _open, _read, _close, _unlink = os.stat, os.open, os.read, os.close, os.unlink


def trace() -> str:
    """What this process and the children of its tests have logged since the last call."""
    lines = probes.drain()
    try:
        size = _stat(LOG).st_size
    except OSError:
        return lines
    log = _open(LOG, os.O_RDONLY)
    _unlink(LOG)
    lines += _read(log, size).decode() + "\n"
    _close(log)
    return lines


class Usage(NamedTuple):
    processor: float
    # Being pushed off a busy processor is not among them.
    waits: int

    @classmethod
    def now(cls) -> Usage:
        own, children = getrusage(RUSAGE_SELF), getrusage(RUSAGE_CHILDREN)
        return cls(sum(own[:2]) + sum(children[:2]), own.ru_nvcsw)

    def since(self, before: Usage) -> Usage:
        return Usage(self.processor - before.processor, self.waits - before.waits)


def function_of(nodeid: str) -> str:
    return nodeid.partition("[")[0]


class Driver:
    def __init__(self) -> None:
        handed = os.environ.pop("UNNOTICED_CHANNEL", None)
        self.channel = Channel(int(handed) if handed else None)
        self.request: Request = loads(HANDOVER.read_text()) if handed else {}
        self.seal = Seal(self.on_unsealed)
        # The process whose breaks of the seal are news: not a server, nor a child of a test.
        self.trial = getpid() if handed else 0
        self.failure: str | None = None
        self.setup_seconds = 0.0
        self.fixture_lines = ""
        self.open_before: set[str] = set()
        self.last: pytest.Item | None = None
        self.wanted_files: set[Path] | None = None
        if handed:
            self.begin(self.request["import"])
        else:
            # Plugins may import the project, which the first slot must be the first to do.
            select.select([self.channel.descriptor], [], [])

    def on_unsealed(self) -> None:
        if self.trial == getpid() and not self.request["record"]:
            self.channel.send("unsealed")
            if self.request["sealed"]:
                _exit(1)

    def start_trial(self) -> None:
        self.trial = getpid()
        self.seal.renew()

    def begin(self, limits: list[int] | None) -> None:
        steps, milliseconds = limits or (0, 0)
        probes.on_runaway = self.on_runaway
        mutants = self.request.get("mutants", [])
        probes.begin(self.request["record"], steps, milliseconds, mutants)

    def on_runaway(self) -> None:
        self.channel.send("ran", failure="steps", trace=trace(), sealed=not self.seal.broken)
        _exit(1)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(
        self, early_config: pytest.Config, args: list[str]
    ) -> Generator[None, Any, None]:
        args += steadying_options(early_config.known_args_namespace)
        if not self.request:
            self.request = serve(self.channel, collected=False)
            if self.request.get("collect"):
                self.channel = Channel()
                self.open_before = open_files()
            self.start_trial()
            self.begin(self.request.get("import"))
        if self.request.get("files") is not None:
            self.wanted_files = {Path(file) for file in self.request["files"]}
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if self.wanted_files is None or collection_path in self.wanted_files:
            return None
        return collection_path.is_file() and collection_path.name != "__init__.py" or None

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        # A module that skips itself needs the formatter behind this method.
        self.skip_tracebacks(collector, "repr_failure")

    def skip_tracebacks(self, node: pytest.Item | pytest.Collector, formatter: str) -> None:
        """Formatting one parses every file in it."""
        if not self.request["explain"]:
            setattr(node, formatter, lambda *_, **__: "")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.channel.send("broken", name=report.nodeid, output=report.longreprtext)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            _exit(1)
        names = name_all(session)
        by_name = {name: item for item, name in names.items()}
        judges_late = may_fail_at_the_end(session.config)
        if not (self.request["explain"] or judges_late and self.request["together"]):
            mute_terminal(session.config)
        self.channel.send("imported", trace=trace())
        forked_late = bool(self.request.get("collect"))
        if forked_late:
            self.seal.note_what_is_held(self.open_before)
            facts = {"forks": can_fork(), "judges_late": judges_late, "libraries": libraries()}
            self.channel.send("collected", **facts)
            self.request = serve(self.channel, collected=True)
            self.start_trial()
        self.run(session, choose(names, by_name, self.request), names)
        if forked_late or self.failure or not self.request["together"]:
            _exit(0)
        # A plain run goes on to hooks that can still fail it.
        return True

    def run(self, session: pytest.Session, items: list[pytest.Item], names: Names) -> None:
        limits = {name: rest for name, *rest in self.request["tests"]}
        self.last = items[-1] if items and self.request["together"] else None
        for item, following in zip(items, [*items[1:], None]):
            self.channel.send("running", name=names[item], file=str(item.path))
            before = Usage.now()
            failure = self.run_once(item, following, limits.get(names[item]))
            lines, spent = self.fixture_lines + trace(), Usage.now().since(before)
            self.fixture_lines = ""
            ends_here = failure is not None and not self.request["keep_going"]
            worth_proving = ends_here and spent.processor < QUICK_SECONDS and not spent.waits
            self.channel.queue(
                "ran",
                failure=failure,
                trace=lines,
                processor=spent.processor,
                waited=spent.waits > 0,
                setup=self.setup_seconds,
                proven=worth_proving and self.prove(item, following, failure),
                sealed=not self.seal.broken,
            )
            if self.request["record"]:
                self.seal.renew()
            if ends_here or following is None:
                self.channel.flush()
            if ends_here:
                if self.seal.broken:
                    session._setupstate.teardown_exact(None)
                return

    def run_once(
        self, item: pytest.Item, following: pytest.Item | None, limits: list[int] | None
    ) -> str | None:
        self.failure = None
        self.skip_tracebacks(item, "_repr_failure_py")
        self.begin(limits)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        return self.failure

    def prove(self, item: pytest.Item, following: pytest.Item | None, failure: str | None) -> bool:
        """Whether the test passes with the mutant off, and fails as before with it on again.

        That is a control and a repeat for less than the price of a fork. If what the mutant left
        behind spoils it, the engine gets both from fresh processes.
        """
        mutants = self.request["mutants"]
        if self.seal.broken or not self.request["prove"]:
            return False
        self.request["mutants"] = []
        passes = self.run_once(item, following, None) is None
        self.request["mutants"] = mutants
        return passes and self.run_once(item, following, None) == failure

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        is_shared = self.request["record"] and fixturedef.scope != "function"
        before = trace() if is_shared else ""
        yield
        if is_shared:
            during = trace()
            shared = (f"s {line[2:]}\n" for line in during.splitlines() if line.startswith("h "))
            self.fixture_lines += before + during + "".join(shared)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """Warnings about leaked resources can be errors, and a cycle delays them.

        pytest looks for them straight after the finalizers, of which the first to be added is last.
        """
        stack = item.session._setupstate.stack
        if item is self.last and item.session in stack:
            stack[item.session][0].insert(0, gc.collect)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":
            self.setup_seconds = report.duration
        if report.failed:
            self.failure = self.failure or "failure"
            if self.request["explain"]:
                self.channel.send("explained", output=report.longreprtext)

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if self.failure is None:
            return
        error = call.excinfo.value if call.excinfo else None
        caps = {EFBIG: "output", ENOSPC: "disk"}
        cap = caps.get(error.errno or 0) if isinstance(error, OSError) else None
        self.failure = "memory" if isinstance(error, MemoryError) else cap or type(error).__name__


def name_all(session: pytest.Session) -> Names:
    """Node ids would not do: they clash outside pytest's root folder, and hooks rewrite them."""
    project = session.config.invocation_params.dir
    files = {path: os.path.relpath(path, project) for path in {it.path for it in session.items}}
    return {item: files[item.path] + name_in_file(item) for item in session.items}


def name_in_file(node: Any) -> str:
    is_inside = node.parent and not isinstance(node, pytest.File)
    return f"{name_in_file(node.parent)}::{node.name}" if is_inside else ""


def choose(names: Names, by_name: dict[str, pytest.Item], request: Request) -> list[pytest.Item]:
    wanted = [test[0] for test in request["tests"]]
    if request["together"]:
        first = by_name.get(wanted[0]) if wanted and request["from_first"] else None
        # From the start of its file, where a mutant may have added a case.
        items = dropwhile(lambda item: first and item.path != first.path, names)
        return [item for item in items if names[item] not in request["set_aside"]]
    # A parameter's id can hold a time or an address, or come from the mutated code.
    renamed = {function_of(name) for name in wanted if name not in by_name}
    chosen = [by_name[name] for name in wanted if name in by_name]
    if renamed:
        chosen += [item for item, name in names.items() if function_of(name) in renamed]
    return list(dict.fromkeys(chosen))


def may_fail_at_the_end(config: pytest.Config) -> bool:
    """Whether a hook of the project's, or a limit on warnings, may fail a session of passes."""
    hooks = config.hook.pytest_sessionfinish.get_hookimpls()
    codes = [getattr(hook.function, "__code__", None) for hook in hooks]
    if any(code and code.co_filename.startswith(unnoticed_site.TREE) for code in codes):
        return True
    # Older versions have no such limit.
    with contextlib.suppress(ValueError):
        limits = [config.getoption("max_warnings"), config.getini("max_warnings")]
        return any(limit not in (None, "") for limit in limits)
    return False


def steadying_options(known: Any) -> list[str]:
    """Switches off what would fail or vary a run for reasons other than the tests."""
    known.cov_source = []
    options = {
        "numprocesses": ["--numprocesses=0"],
        "randomly_seed": ["--randomly-seed=1", "--randomly-dont-reorganize"],
        "hypothesis_seed": ["--hypothesis-seed=0"],
        "benchmark_disable": ["--benchmark-disable"],
    }
    return [option for name, some in options.items() if hasattr(known, name) for option in some]


def mute_terminal(config: pytest.Config) -> None:
    """Nobody reads the progress of a trial. Plugins can still find the reporter by its name."""
    plugins = config.pluginmanager
    reporter = plugins.unregister(name="terminalreporter")
    if reporter:
        plugins._name2plugin["terminalreporter"] = reporter


def lend_switches_to_the_rewriter() -> None:
    """pytest has a loader of its own for plugins, and for all that `python_files` matches."""
    read_cached = rewrite._read_pyc

    def read(source: Path, *rest: Any) -> CodeType | None:
        if unnoticed_site.TARGETS.get(os.path.realpath(source)):
            return SourceFileLoader(source.stem, str(source)).get_code(source.stem)
        code = read_cached(source, *rest)
        if code:
            # It may have been compiled in the checkout. Python's own loader does the same.
            _imp._fix_co_filename(code, str(source))  # type: ignore[attr-defined]
        return code

    rewrite._read_pyc = read  # type: ignore[assignment]


if __name__ == "__main__":
    lend_switches_to_the_rewriter()
    driver = Driver()
    status = int(pytest.main(list(ARGUMENTS), plugins=[driver]))
    sys.stdout.flush()
    sys.stderr.flush()
    # Threads that tests left running must not hold the verdict up.
    _exit(status)
