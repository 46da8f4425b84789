"""What all checks together cost, in time and in memory, beside plain emulation.

    PYTHONPATH=tests python3 tests/bench/check_cost.py
"""

import os
import statistics
import subprocess
import sys
import time

from support import TEST_BIN, UMX, environment

KINDS = ("triad", "managed-triad", "stencil", "gather", "fields", "histogram", "launches")
ROUNDS = 3
MOST_RATIO, MOST_SHADOW = 3, 0.5
TOUCHED_BYTES = 3 * 4 << 23  # Each kind fills its three arrays.
PROGRAM = TEST_BIN / "bench-check-cost"
# This runs the program and prints its peak memory, without that of `umx trace` itself.
PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")


def measure(command, kind):
    """The seconds and the peak bytes of one run."""
    start = time.monotonic()
    done = subprocess.run([UMX, *command, "--", sys.executable, "-c", PEAK, PROGRAM, kind],
                          env=environment(), check=True, capture_output=True, text=True)
    return time.monotonic() - start, int(done.stdout) * 1024


def main():
    missed = False
    print(f"{os.cpu_count()} cores\nkind            plain/s  ratio  shadow")
    for kind in KINDS:
        pairs = [(measure(["emulate"], kind), measure(["trace", "--emulate", "--quiet"], kind),
                  measure(["trace", "--emulate", "--quiet", "--check", "none"], kind))
                 for _ in range(ROUNDS)]
        ratio = statistics.median(checked[0] / plain[0] for plain, checked, _ in pairs)
        shadow = statistics.median(checked[1] - traced[1] for _, checked, traced in pairs)
        print(f"{kind:15} {statistics.median(pair[0][0] for pair in pairs):7.2f} {ratio:6.2f} "
              f"{shadow / TOUCHED_BYTES:7.0%}", flush=True)
        missed |= ratio > MOST_RATIO or shadow > MOST_SHADOW * TOUCHED_BYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
