"""Sets the survey's figures beside BabelStream's and nvbandwidth's on one NVIDIA GPU.

The host link's speed drifts on a shared machine. So the programs take turns, with the two that use
the link back to back, and each ratio is the median of the rounds' ratios. The exit status is 1 if a
target is missed. With --surveys it also repeats the whole survey, to see whether the figures that
one survey calls stable come out the same in the others. It uses no managed and no unregistered
memory.
"""

import argparse
import csv
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

KINDS = "device,pinned,registered"
LARGE = 256 << 20
NVBANDWIDTH = {
    "zero-copy read": "host_to_device_memcpy_sm",
    "zero-copy write": "device_to_host_memcpy_sm",
    "pinned copy in": "host_to_device_memcpy_ce",
    "pinned copy out": "device_to_host_memcpy_ce",
    "host latency": "host_device_latency_sm",
}
IDENTITY = "probe kind case bytes space type form operation contended addresses".split()
STABLE_WITHIN, STABLE_SHARE = 0.05, 0.9
UNCONTENDED = {"kind": "device", "space": "global", "form": "default", "contended": False}

# figure: the survey's row, its key, and the unit's size
OURS = {
    "device read": ({"kind": "device", "case": "read"}, "gb_per_s", 1),
    "device triad": ({"kind": "device", "case": "triad"}, "gb_per_s", 1),
    "zero-copy read": ({"kind": "pinned", "case": "read"}, "gb_per_s", 1),
    "zero-copy write": ({"kind": "pinned", "case": "write"}, "gb_per_s", 1),
    "pinned copy in": ({"kind": "pinned", "case": "copy-to-device"}, "gb_per_s", 1),
    "pinned copy out": ({"kind": "pinned", "case": "copy-to-host"}, "gb_per_s", 1),
    "host latency": ({"kind": "pinned", "case": "latency"}, "latency_ns", 1),
    "f32 atomic add": ({**UNCONTENDED, "type": "f32"}, "updates_per_s", 1e9),
    "f64 atomic add": ({**UNCONTENDED, "type": "f64"}, "updates_per_s", 1e9),
}


def output(*command):
    return subprocess.run([str(word) for word in command], check=True, text=True,
                          stdout=subprocess.PIPE, env={**os.environ, "UMX_KINDS": KINDS}).stdout


def our_figures(survey):
    def last(wanted):
        return [row for row in survey["results"] if wanted.items() <= row.items()][-1]
    return {name: last(wanted)[key] / unit for name, (wanted, key, unit) in OURS.items()}


def peer_figures(args):
    lines = output(args.babelstream, "--arraysize", 1 << 28, "--numtimes", 50, "--csv").splitlines()
    table = csv.DictReader(line for line in lines if line.count(",") > 4)
    stream = {row["function"]: float(next(v for k, v in row.items() if k.startswith("max_")
                                          and k.endswith("per_sec"))) / 1e3 for row in table}
    adds = json.loads(output(args.build / "tests/bin/bench-plain-atomics"))
    tests = json.loads(output(args.nvbandwidth, "--json", "-t", *NVBANDWIDTH.values()))
    link = {test["name"]: float(test["bandwidth_matrix"][0][0])
            for test in tests["nvbandwidth"]["testcases"]}
    return {"device read": stream["Dot"], "device triad": stream["Triad"],
            **{name: link[test] for name, test in NVBANDWIDTH.items()},
            **{f"{type} atomic add": rate / 1e9 for type, rate in adds.items()}}


def apart(values):
    return (max(values) - min(values)) / median(values)


def disagreements(surveys):
    """For each GPU rate at a large size, how far the surveys are apart, worst first."""
    rates = {}
    for row in (row for survey in surveys for row in survey["results"]):
        if row.get("bytes", 0) >= LARGE and "gb_per_s" in row and "cpu" not in row["case"]:
            rates.setdefault(f"{row['kind']} {row['case']}", []).append(row["gb_per_s"])
    return sorted(((apart(values), name) for name, values in rates.items()), reverse=True)


def timed_figures(survey: dict) -> dict:
    """The time of each timed row and whether it is stable, by what tells it from the others."""
    return {tuple(row.get(key) for key in IDENTITY):
            (1 / row["updates_per_s"] if "updates_per_s" in row else row["seconds"], row["stable"])
            for row in survey["results"] if "seconds" in row}


def stable_figures_repeat(surveys: list) -> bool:
    """Sets each figure of each survey beside the same figure of each other survey."""
    gaps = {True: [], False: []}
    for one, other in itertools.permutations(map(timed_figures, surveys), 2):
        for name in one.keys() & other.keys():
            gaps[one[name][1]].append(abs(other[name][0] / one[name][0] - 1))
    agreeing = {stable: sum(gap <= STABLE_WITHIN for gap in found) / max(len(found), 1)
                for stable, found in gaps.items()}
    for stable, found in gaps.items():
        print(f"{'stable' if stable else 'unstable'}: {len(found)} comparisons, "
              f"{agreeing[stable]:.1%} within {STABLE_WITHIN:.0%}, "
              f"median gap {median(found or [0]):.1%}")
    holds = agreeing[True] >= STABLE_SHARE
    print(f"target for stable figures: {STABLE_SHARE:.0%}{'' if holds else '  MISSED'}")
    return holds


def survey_of(args: argparse.Namespace, name: str, *options: object) -> dict:
    text = output(args.build / "bin/umx", "survey", "--json", *options)
    if args.keep:
        (args.keep / f"{name}.json").write_text(text)
    survey = json.loads(text)
    if survey["machine"]["emulated"]:
        sys.exit("there is no GPU here")
    return survey


def matches_peers(args: argparse.Namespace) -> bool:
    surveys, peers = [], []
    for number in range(args.rounds):
        peers.append(peer_figures(args))
        surveys.append(survey_of(args, f"survey-{number}", "--probes", "zero-copy,atomics",
                                 "--kinds", "pinned,device", "--rounds", 1))

    gpu, missed = surveys[0]["machine"]["gpu"], False
    print(f"Measured on {gpu['name']}, peak {gpu['peak_gb_per_s']:.0f} GB/s")
    print(f"{'':16} {'umx':>8} {'peer':>8}  ratio  rounds apart: umx, peer")
    for name in OURS:
        ours = [our_figures(survey)[name] for survey in surveys]
        theirs = [figures[name] for figures in peers]
        ratio = median(one / other for one, other in zip(ours, theirs))
        holds = abs(ratio - 1) <= 0.1 if "latency" in name else ratio >= 0.97
        missed |= not holds
        print(f"{name:16} {median(ours):8.1f} {median(theirs):8.1f} {ratio:6.3f}"
              f" {apart(ours):6.1%} {apart(theirs):6.1%}{'' if holds else '  MISSED'}")
    for gap, name in disagreements(surveys)[:4]:
        missed |= gap > 0.03
        print(f"surveys differ by {gap:.1%} on {name}{'  MISSED' if gap > 0.03 else ''}")
    return not missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--babelstream", required=True, help="its CUDA program, on cudaMalloc")
    parser.add_argument("--nvbandwidth", required=True)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=7, help="beside the peers")
    parser.add_argument("--surveys", type=int, default=0, help="how many whole surveys to compare")
    parser.add_argument("--keep", type=Path, help="a folder for the surveys")
    args = parser.parse_args()

    missed = args.rounds > 0 and not matches_peers(args)
    if args.surveys > 1:
        surveys = [survey_of(args, f"whole-{number}") for number in range(args.surveys)]
        missed |= not stable_figures_repeat(surveys)
    sys.exit(missed)


if __name__ == "__main__":
    main()
