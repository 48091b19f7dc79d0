"""Forks one process for each of the engine's requests.

There are two points to fork from, neither of which has run a test: *loaded*, where pytest and its
plugins are imported and the project is not, and *collected*. Requests and replies are lines of
JSON on a socket. The engine keeps the clock and decides what a reply means.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import socket
import sys
from json import dumps, loads
from os import _exit, read, write
from pathlib import Path
from typing import Any, NoReturn

import unnoticed_site

Request = dict[str, Any]
ADDRESS = os.environ["UNNOTICED_SOCKET"]
HANDOVER = Path(f"{ADDRESS}.request")
ENVIRONMENT = dict(os.environ)
ARGUMENTS = sys.argv[1:]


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
        chunks = [read(self.descriptor, 1 << 20)]
        while not chunks[-1].endswith(b"\n"):
            if not chunks[-1]:
                _exit(0)
            chunks.append(read(self.descriptor, 1 << 20))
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
    HANDOVER.write_text(dumps(request))
    os.set_inheritable(channel.descriptor, True)
    environment = {**ENVIRONMENT, "UNNOTICED_CHANNEL": str(channel.descriptor)}
    os.execve(sys.executable, [sys.executable, "-m", "unnoticed_pytest", *ARGUMENTS], environment)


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
