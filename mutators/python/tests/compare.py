"""Compares the switches of placed.py with real edits, and prints each disagreement."""

import pathlib
import re
import sys

import unnoticed_probes as probes


class RanAway(BaseException):
    pass


def run_away():
    raise RanAway


def load(name):
    return compile(pathlib.Path(name).read_bytes(), "sample.py", "exec")


def outcome(code, call):
    names = {"__name__": "sample"}
    try:
        exec(code, names)
        result = repr(eval(call, names))
    except Exception as error:
        result = type(error).__name__
    return re.sub(" at 0x[0-9a-f]+", "", f"{result} after {names.get('TRACE')}")


def switched(call, record, mutants):
    probes.begin(record, 1000, 0, mutants)
    return outcome(placed, call), probes.drain().splitlines()


probes.install(".")
probes.on_runaway = run_away
original, placed = load("original.py"), load("placed.py")
switches = [line.split() for line in pathlib.Path("switches").read_text().splitlines()]
edits = {mutant: load(f"{mutant}.py") for mutant, _, _ in switches}
unreached = set(edits)

for call in pathlib.Path("calls").read_text().splitlines():
    expected = outcome(original, call)
    recorded, log = switched(call, True, [])
    if not expected == recorded == switched(call, False, [])[0]:
        sys.exit(f"{call} gives {recorded} when placed, not {expected}")
    for mutant, mark, probed in switches:
        if f"h {mark} 1" not in log:
            continue
        unreached.discard(mutant)
        try:
            seen, lines = switched(call, False, [int(mutant)])
        except RanAway:
            seen, lines = None, [f"x {mutant}"]
        real = seen and outcome(edits[mutant], call)
        # A real edit may add or remove lines.
        if seen != real and not call.startswith("frames"):
            print(f"{call}: switch {mutant} gives {seen}, its edit {real}")
        if f"x {mutant}" not in lines:
            print(f"{call}: {mutant} was reached, and did not run")
        is_flagged = f"d {mutant}" in log or f"u {mutant}" in log
        if probed == "true" and not is_flagged and seen != expected:
            print(f"{call}: the probe of {mutant} missed that it gives {seen}")

if unreached:
    print(f"no call reaches {sorted(unreached)}")
