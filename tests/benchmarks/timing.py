"""Side-by-side timing. A benchmark prints Markdown rows; no test asserts a time."""

import subprocess
import time

HEADER = "| Work | certcp | Peer | Ratio | Target |\n|---|--:|--:|--:|--:|"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def process(*command):
    """Work that runs a whole process."""
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def duration(time_taken):
    unit, scale = next(x for x in (("s", 1), ("ms", 1e3), ("µs", 1e6)) if time_taken * x[1] >= 1)
    return f"{time_taken * scale:.3g} {unit}"


def compare(name, ours, peer, target, *, calls=1, repeats=5):
    """Print the best of `repeats` alternating runs; a slow peer stops after five seconds."""
    our_times, peer_times = [], []
    for _ in range(repeats):
        our_times.append(seconds(ours))
        if sum(peer_times) < 5:
            peer_times.append(seconds(peer))
    mine, theirs = min(our_times) / calls, min(peer_times) / calls
    ratio = theirs / mine
    shown = f"{ratio:.2g}" if ratio < 10 else f"{ratio:.0f}"
    goal = "" if not target else f"{target}x" if ratio >= target else f"{target}x, missed"
    print(f"| {name} | {duration(mine)} | {duration(theirs)} | {shown}x | {goal} |", flush=True)
