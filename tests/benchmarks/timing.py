"""Side-by-side timing. A benchmark prints Markdown rows; no test asserts a time."""

import os
import subprocess
import sys
import time

HEADER = "| Work | certcp | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|"
# A child's peak memory starts from its parent's, so a small process starts the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status not in (0, 1, 3))
"""
_ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
"""An installed package does not compile itself at every start."""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*command):
    """Work that runs a whole process."""
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=_ENVIRONMENT)


def whole_process(*command):
    """The seconds and peak resident bytes of a command that gives a verdict."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    taken, peak = subprocess.check_output(launch, env=_ENVIRONMENT).split()
    return float(taken), int(peak) * (1 if sys.platform == "darwin" else 1024)


def duration(time_taken):
    units = ("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9)
    unit, scale = next(x for x in units if time_taken * x[1] >= 0.9995)
    return f"{time_taken * scale:.3g} {unit}"


def compare(name, ours, peer, target, *, calls=1, repeats=5):
    """Print the best of `repeats` alternating runs; a slow peer stops after five seconds."""
    our_times, peer_times = [], []
    for _ in range(repeats):
        our_times.append(seconds(ours))
        if sum(peer_times) < 5:
            peer_times.append(seconds(peer))
    report(name, min(our_times) / calls, min(peer_times) / calls, target)


def report(name, mine, theirs, target):
    ratio = theirs / mine
    shown = f"{ratio:.2g}" if ratio < 10 else f"{ratio:.0f}"
    goal = "" if not target else f"{target}x" if ratio >= target else f"{target}x, missed"
    print(f"| {name} | {duration(mine)} | {duration(theirs)} | {shown}x | {goal} |", flush=True)
