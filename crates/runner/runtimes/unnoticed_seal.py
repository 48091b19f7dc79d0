"""Notices when tests touch anything that a worker in another slot could touch too.

A failure in a process that stayed sealed cannot come from a collision, so it needs no second
look with the other workers stopped.
"""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Callable
from typing import Any

import unnoticed_site

REACHES_OUT = [
    "socket.bind",
    "socket.connect",
    "socket.sendto",
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.kill",
    "os.link",
    "os.symlink",
    "fcntl.flock",
    "fcntl.lockf",
    "fcntl.fcntl",
    "ctypes.dlopen",
]
CHANGES_A_PATH = [
    "os.mkdir",
    "os.remove",
    "os.rmdir",
    "os.rename",
    "os.truncate",
    "os.chmod",
    "shutil.rmtree",
    "sqlite3.connect",
]
# These reach servers and files from native code, which raises no audit event.
NATIVE_CLIENTS = [
    "psycopg",
    "psycopg2",
    "MySQLdb",
    "pyodbc",
    "oracledb",
    "duckdb",
    "zmq",
    "grpc",
    "uvloop",
    "pycurl",
    "confluent_kafka",
    "lmdb",
    "h5py",
    "pyarrow",
    "polars",
]
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def open_files() -> set[str]:
    """Empty outside Linux, where no trial is forked after collection."""
    links = glob.glob("/proc/self/fd/*")
    return {os.readlink(link) for link in links if os.path.lexists(link)}


class Seal:
    def __init__(self, on_break: Callable[[], None]) -> None:
        """`on_break` is called before the deed."""
        self.on_break = on_break
        self.touched = False
        self.holds_something = False
        self.private = (os.environ["TMPDIR"], unnoticed_site.RUN, os.devnull, ":memory:")
        unnoticed_site.listeners.update(dict.fromkeys(REACHES_OUT, self.on_reach))
        unnoticed_site.listeners.update(dict.fromkeys(CHANGES_A_PATH, self.on_change))
        unnoticed_site.listeners.update({"open": self.on_open, "import": self.on_import})

    @property
    def broken(self) -> bool:
        has_client = not sys.modules.keys().isdisjoint(NATIVE_CLIENTS)
        return self.touched or self.holds_something or has_client

    def renew(self) -> None:
        self.touched = False
        if self.broken:
            self.on_break()

    def note_what_is_held(self, before: set[str]) -> None:
        """Tests can use a connection that was opened at import, and raise no event."""
        harmless = (*self.private, "pipe:", "anon_inode:")
        opened = open_files() - before
        self.holds_something = self.touched and not all(it.startswith(harmless) for it in opened)

    def on_reach(self, *_: object) -> None:
        if not self.touched:
            self.touched = True
            self.on_break()

    def on_import(self, _event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[0] in NATIVE_CLIENTS:
            self.on_reach()

    def on_open(self, _event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[2] & WRITES:
            self.touch(arguments[0])

    def on_change(self, event: str, arguments: tuple[Any, ...]) -> None:
        # A name within an open folder is part of a `shutil.rmtree`, which has its own event.
        if event in ("os.remove", "os.rmdir") and arguments[-1] not in (-1, None):
            return
        for path in arguments[: 2 if event == "os.rename" else 1]:
            self.touch(path)

    def touch(self, path: Any) -> None:
        name = str(path)
        if not (isinstance(path, int) or name.startswith(self.private) or "__pycache__" in name):
            self.on_reach()
