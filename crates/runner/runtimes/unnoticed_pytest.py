"""Serves trials from inside pytest, forking one process for each.

There are two points to fork from, neither of which has run a test: *loaded*, where pytest and its
plugins are imported and the project is not, and *collected*. Requests and replies are lines of
JSON on a socket. The engine keeps the clock and decides what a reply means.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import select
import socket
import sys
from collections.abc import Generator
from errno import EFBIG, ENOSPC
from importlib.machinery import SourceFileLoader
from json import dumps, loads
from os import _exit, getpid, write
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage
from types import CodeType
from typing import Any, NamedTuple, NoReturn

import pytest
import unnoticed_probes as probes
import unnoticed_site
from _pytest.assertion import rewrite
from unnoticed_seal import Seal, open_files

Request = dict[str, Any]
QUICK_SECONDS = 0.05
ADDRESS = os.environ["UNNOTICED_SOCKET"]
LOG = os.path.join(unnoticed_site.RUN, f"slot-{os.environ['UNNOTICED_SLOT']}.log")
_stat, _open, _read, _close, _unlink = os.stat, os.open, os.read, os.close, os.unlink


class Channel:
    def __init__(self, descriptor: int | None = None) -> None:
        if descriptor is None:
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(ADDRESS)
            descriptor = connection.detach()
        self.descriptor = descriptor
        self.unsent: list[str] = []

    def queue(self, reply: str, **fields: object) -> None:
        """Spares the engine a waking where the next reply follows at once."""
        self.unsent.append(dumps({"reply": reply, **fields}) + "\n")

    def send(self, reply: str, **fields: object) -> None:
        self.queue(reply, **fields)
        self.flush()

    def flush(self) -> None:
        lines, self.unsent = self.unsent, []
        data = "".join(lines).encode()
        while data:
            data = data[write(self.descriptor, data) :]

    def receive(self) -> Request:
        # The engine sends one request and waits, so a line's end is the end of what there is.
        chunks = [_read(self.descriptor, 1 << 20)]
        while not chunks[-1].endswith(b"\n"):
            if not chunks[-1]:
                _exit(0)
            chunks.append(_read(self.descriptor, 1 << 20))
        request: Request = loads(b"".join(chunks))
        return request


def can_fork() -> bool:
    """A child has none of its parent's threads, and macOS frameworks break in one."""
    return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1


def serve(channel: Channel, collected: bool) -> Request:
    """Returns only in a child, with the request that it is to carry out."""
    gc.freeze()
    while True:
        request = channel.receive()
        if "preload" in request:
            preload(request["preload"])
            channel.send("ended", status=0)
            continue
        child = os.fork()
        if child == 0:
            os.setsid()
            if request.get("collect"):
                return request
            channel.send("started", pid=os.getpid())
            if not collected and (request["fresh"] or unnoticed_site.loaded or not can_fork()):
                start_afresh(channel, request)
            return request
        if not request.get("collect"):
            channel.send("ended", status=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def preload(modules: list[str]) -> None:
    for name in modules:
        # It may need what a conftest sets up, and is then imported later.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    gc.freeze()


def start_afresh(channel: Channel, request: Request) -> NoReturn:
    handover = Path(f"{ADDRESS}.request")
    handover.write_text(dumps(request))
    os.set_inheritable(channel.descriptor, True)
    environment = {**ENVIRONMENT, "UNNOTICED_CHANNEL": str(channel.descriptor)}
    os.execve(sys.executable, [sys.executable, "-m", "unnoticed_pytest", *ARGUMENTS], environment)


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
        self.request: Request = loads(Path(f"{ADDRESS}.request").read_text()) if handed else {}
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
        by_id = {item.nodeid: item for item in session.items}
        if not self.request["explain"]:
            mute_terminal(session.config)
        self.channel.send("imported", trace=trace())
        forked_late = bool(self.request.get("collect"))
        if forked_late:
            self.seal.note_what_is_held(self.open_before)
            self.channel.send("collected", forks=can_fork(), libraries=libraries())
            self.request = serve(self.channel, collected=True)
            self.start_trial()
        self.run(session, choose(session.items, by_id, self.request))
        if forked_late or self.failure or not self.request["together"]:
            _exit(0)
        # A plain run goes on to hooks that can still fail it.
        return True

    def run(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        limits = {name: rest for name, *rest in self.request["tests"]}
        self.last = items[-1] if items and self.request["together"] else None
        for item, following in zip(items, [*items[1:], None]):
            self.channel.send("running", name=item.nodeid, file=str(item.path))
            before = Usage.now()
            failure = self.run_once(item, following, limits.get(item.nodeid))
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

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, Any, None]:
        yield
        if item is self.last:
            # Warnings about leaked resources can be errors, and a cycle delays them.
            gc.collect()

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


def choose(
    items: list[pytest.Item], by_id: dict[str, pytest.Item], request: Request
) -> list[pytest.Item]:
    names = [test[0] for test in request["tests"]]
    if request["together"]:
        first = by_id.get(names[0]) if names else None
        start = items.index(first) if first and request["from_first"] else 0
        return [item for item in items[start:] if item.nodeid not in request["set_aside"]]
    # A parameter's id can hold a time or an address, or come from the mutated code.
    renamed = {function_of(name) for name in names if name not in by_id}
    chosen = [by_id[name] for name in names if name in by_id]
    if renamed:
        chosen += [item for item in items if function_of(item.nodeid) in renamed]
    return list(dict.fromkeys(chosen))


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
        if not unnoticed_site.TARGETS.get(os.path.realpath(source)):
            return read_cached(source, *rest)
        return SourceFileLoader(source.stem, str(source)).get_code(source.stem)

    rewrite._read_pyc = read  # type: ignore[assignment]


def libraries() -> list[str]:
    """The imported modules that are not the project's, and that pytest did not rewrite."""
    modules = {
        name: getattr(it, "__dict__", {}).get("__spec__") for name, it in [*sys.modules.items()]
    }
    return [
        name
        for name, spec in modules.items()
        if spec
        and spec.origin
        and spec.name == name
        and not spec.origin.startswith(unnoticed_site.TREE)
        if not type(spec.loader).__module__.startswith("_pytest")
    ]


ENVIRONMENT = dict(os.environ)
ARGUMENTS = sys.argv[1:]

if __name__ == "__main__":
    lend_switches_to_the_rewriter()
    driver = Driver()
    status = int(pytest.main(list(ARGUMENTS), plugins=[driver]))
    sys.stdout.flush()
    sys.stderr.flush()
    # Threads that tests left running must not hold the verdict up.
    _exit(status)
