"""Feed changed input to a parser or to the HTTP API, and report each crash, hang or 500.

The targets are in tests/system/fuzzing. They run in a child process under a memory cap, which is
started again if an input kills it. Servers are the script's own, on loopback. Needs Linux.
"""

import argparse
import faulthandler
import itertools
import json
import os
import random
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

TARGETS = ("expressions", "batches", "bundles", "imports", "api")
#: An input that waits without working is a hang too, but a busy machine must not look like one.
WAITING_FACTOR = 30


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=600, help="how long to run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first input")
    parser.add_argument("--memory", type=int, default=2048, help="the cap, in MB")
    parser.add_argument("--hang", type=float, default=10, help="processor seconds for one input")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    return feed(options) if options.child else watch(options)


def watch(options: argparse.Namespace) -> int:
    depths, failures = Counter[str](), Counter[str]()
    number, end = options.first, time.monotonic() + options.seconds

    def fail(report: str) -> None:
        place = "".join(re.findall(r'File ".*holdfast.*', report)[-1:]) or report[-200:]
        if not failures[place]:
            print(f"\nFAILED with --seed {options.seed} --first {number}\n{report}", flush=True)
        failures[place] += 1

    while (left := end - time.monotonic()) > 0:
        with tempfile.TemporaryDirectory(prefix="holdfast-fuzz-") as folder:
            again = [*sys.argv, f"--child={folder}", f"--first={number}", f"--seconds={left}"]
            errors = Path(folder, "errors")
            with (
                errors.open("w") as log,
                subprocess.Popen(
                    [sys.executable, *again], stdout=subprocess.PIPE, stderr=log
                ) as child,
            ):
                for line in child.stdout or ():
                    depth, failure = json.loads(line)
                    fail(failure) if failure else depths.update([depth])
                    number += 1
            if child.returncode:
                fail(f"It ended with {child.returncode}.\n{errors.read_text()[-5000:]}")
                number += 1
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\n{options.target}: {number - options.first:,} inputs in {options.seconds:.0f} s")
    print(f"{used.ru_utime + used.ru_stime:.0f} processor seconds, {used.ru_maxrss // 1024} MB")
    for depth, count in sorted(depths.items()):
        print(f"{count:>10,}  {depth}")
    print(f"{failures.total():>10,}  failed, in {len(failures)} places")
    return 1 if failures else 0


def feed(options: argparse.Namespace) -> int:
    end = time.monotonic() + options.seconds
    resource.setrlimit(resource.RLIMIT_DATA, (options.memory << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    # Either timer prints where every thread is, and then ends the process.
    faulthandler.enable()
    faulthandler.register(signal.SIGPROF, chain=True)
    with import_module(f"tests.system.fuzzing.{options.target}").target(options.child) as trial:
        for number in itertools.count(options.first):
            signal.setitimer(signal.ITIMER_PROF, options.hang)
            faulthandler.dump_traceback_later(options.hang * WAITING_FACTOR, exit=True)
            try:
                outcome = trial(random.Random(f"{options.seed}:{number}")), None
            except BaseException as error:
                # A panic in a Rust library is no Exception.
                if isinstance(error, KeyboardInterrupt):
                    raise
                outcome = None, "".join(part[-3000:] for part in traceback.format_exception(error))
            print(json.dumps(outcome), flush=True)
            if time.monotonic() > end:
                break
    return 0


if __name__ == "__main__":
    sys.exit(main())
