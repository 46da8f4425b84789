"""Runs the example programs over and over beside busy loops, and counts hangs and wrong endings.

Usage: PYTHONPATH=tests python3 tests/bench/emu_soak.py [RUNS]
"""

import itertools
import os
import subprocess
import sys

from emu.test_programs import cases, ending_of, run_case


def main():
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    load = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    hangs = wrong = 0
    try:
        for case in itertools.islice(itertools.cycle(cases()), runs):
            try:
                wrong += ending_of(run_case(case)) != case["outcome"]
            except subprocess.TimeoutExpired:
                hangs += 1
    finally:
        for loop in load:
            loop.kill()
    print(f"measured: {runs} runs beside {len(load)} busy loops: {hangs} hung, {wrong} wrong")
    return bool(hangs or wrong)


if __name__ == "__main__":
    sys.exit(main())
