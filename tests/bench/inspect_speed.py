#!/usr/bin/env python3
"""Lists one large library with `umx inspect` and with roc-obj-ls, by turns, and compares them.

    tests/bench/inspect_speed.py [UMX [LIBRARY]]

The targets are the same code objects, 10 times the speed, and under 32 MB. The exit status is 1 if
one is missed, and 77 if something is not installed.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 9
LEAST_RATIO = 10
MOST_BYTES = 32e6


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def peak_bytes(command):
    """By GNU time, because a child of this process would count Python's memory as its own."""
    done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def umx_objects(umx, library):
    listing = json.loads(subprocess.check_output([umx, "inspect", "--json", library]))
    return [(number, code["target"], bundle["offset"] + code["offset"], code["bytes"])
            for number, bundle in enumerate(listing["files"][0]["bundles"], 1)
            for code in bundle["code_objects"]]


def peer_objects(library):
    rows = re.findall(r"^(\d+)\s+\S+amdhsa--(\S+)\s+\S+#offset=(\d+)&size=(\d+)",
                      subprocess.check_output(["roc-obj-ls", library], text=True), re.MULTILINE)
    return [(int(number), target, int(offset), int(size)) for number, target, offset, size in rows]


def main(umx=str(Path(__file__).resolve().parents[2] / "build/bin/umx"),
         library="/usr/lib/x86_64-linux-gnu/librocsparse.so.0"):
    missing = [tool for tool in (umx, "roc-obj-ls", "time") if not shutil.which(tool)]
    if missing or not Path(library).exists():
        print(f"skipped: needs {', '.join(missing) or library}")
        return 77
    objects = umx_objects(umx, library)
    same = objects == peer_objects(library)
    commands = {"umx inspect --all": [umx, "inspect", "--all", library],
                "roc-obj-ls": ["roc-obj-ls", library]}
    rounds = [[seconds(command) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(column) for column in zip(*rounds)]
    peaks = [peak_bytes(command) for command in commands.values()]

    print(f"{library}: {len(objects)} code objects in {objects[-1][0]} bundles; targets, offsets "
          f"and sizes {'agree' if same else 'DIFFER'}")
    for name, median, peak in zip(commands, medians, peaks):
        print(f"  {name:18} {median * 1e3:7.1f} ms  {peak / 1e6:5.1f} MB")
    ratio = medians[1] / medians[0]
    print(f"{ratio:.0f} times as fast (measured; medians of {ROUNDS}, warm cache); the target is "
          f"{LEAST_RATIO}")
    return 0 if same and ratio >= LEAST_RATIO and peaks[0] < MOST_BYTES else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
