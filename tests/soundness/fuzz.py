"""Coverage-guided fuzzing:  python -m tests.soundness.fuzz {levels,sheets,checker}

A target is a module with `seeds()`, `WORDS`, `check(data)` and perhaps `mutate`. `check` raises
on any fault, and otherwise says in a word what became of the input.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import resource
import sys
import traceback
from collections import Counter
from pathlib import Path

import atheris

FOLDER = Path(__file__).parents[2] / "build" / "fuzz"
MEMORY = 4 * 2**30
HANG_SECONDS = 20


def load(name):
    """Import a target, with probes in all of certcp that it imports."""
    with atheris.instrument_imports(include=["certcp"], enable_loader_override=False):
        return importlib.import_module(f"tests.soundness.fuzz_{name}")


def fuzz(name, folder, seconds):
    """Keep one input for each place where a fault shows, and go on. libFuzzer ends the process."""
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    target, outcomes = load(name), Counter()
    for place, seed in enumerate(target.seeds()):
        (folder / "corpus" / f"seed-{place}").write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words))

    def check(data):
        try:
            outcomes[target.check(data)] += 1
        except BaseException as error:  # A panic in Rust is not an Exception.
            frames = traceback.extract_tb(error.__traceback__)
            last = [x for x in frames if x.filename.startswith(str(FOLDER.parents[1]))][-1]
            path = folder / "faults" / f"{type(error).__name__}-{last.name}-{last.lineno}"
            if not path.exists() or len(data) < path.stat().st_size:
                path.write_bytes(data)
            outcomes["fault"] += 1
        if outcomes.total() % 100 == 0:
            (folder / "outcomes.json").write_text(json.dumps(outcomes))

    flags = {
        "max_total_time": seconds,
        "timeout": HANG_SECONDS,
        "max_len": 8192,
        "dict": folder / "words",
        "artifact_prefix": f"{folder / 'faults'}/",
        "report_slow_units": HANG_SECONDS,
        "verbosity": 0,
    }
    arguments = ["fuzz", str(folder / "corpus"), *(f"-{x}={y}" for x, y in flags.items())]
    extra = {"custom_mutator": target.mutate} if hasattr(target, "mutate") else {}
    atheris.Setup(arguments, check, **extra)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=["levels", "sheets", "checker"])
    parser.add_argument("--seconds", type=int, default=180)
    parser.add_argument("--replay", type=Path, help="run this one input, and show its traceback")
    options = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = "1"
    if options.replay:
        print(load(options.target).check(options.replay.read_bytes()))
        return 0
    folder = FOLDER / options.target
    for part in ("corpus", "faults"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "outcomes.json").write_text("{}")
    process = multiprocessing.Process(target=fuzz, args=(options.target, folder, options.seconds))
    process.start()
    process.join()
    faults = sorted((folder / "faults").iterdir())
    outcomes = Counter(json.loads((folder / "outcomes.json").read_text()))
    print(*(f"fault: {path}\n" for path in faults), sep="", end="")
    print(f"{outcomes.total():,} inputs:", ", ".join(f"{n:,} {x}" for x, n in outcomes.items()))
    return 1 if faults or process.exitcode else 0


if __name__ == "__main__":
    sys.exit(main())
