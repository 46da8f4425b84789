"""Predictions against MI250X timings that the adviser's table does not hold.

The errors have to be those that the README and docs/reference/advise.md state.
Prints the ratios."""

import unittest
from collections import defaultdict

import support
from asking import advice, seconds_off_cpu, strategy
from support.manual import assert_says, span

# Seconds for CSC's memory-prefetch exercise, from the notes of the LUMI-G training of 23 August
# 2022: docs/LUMI-G-20220823/hackmd_notes.md in Lumi-supercomputer/LUMI-training-materials.
EXERCISE = "--target mi250x --size 64MB --steps 100 --cpu write --gpu readwrite --xnack"
LUMI = {
    "off": {"copy-pageable": 0.748, "copy-pinned": 0.537, "managed": 0.609,
            "managed-prefetch": 3.561},
    "on": {"copy-pageable": 3.357, "copy-pinned": 0.547, "managed": 3.373,
           "managed-prefetch": 3.950},
}

# Microseconds at sizes between and below those of the table, as medians of the results in
# github.com/cwpearson/frontier-gpu-bandwidth.
EVENT_US = 9.606 - 2.14  # They were timed between two events, which adds this much.
SIZES = [2**8, 2**16, 2**21, 2**23, 2**25, 2**29]
FRONTIER = {
    ("copy-pinned", "write", "read"): [12.81, 16.46, 96.02, 349.3, 1269, 19030],
    ("copy-pinned", "read", "write"): [13.04, 16.25, 97.56, 350.9, 1349, 21340],
    ("copy-pageable", "write", "read"): [6.911, 12.42, 97.08, 361.8, 9774, 145900],
    ("zero-copy", "write", "read"): [None, 14.22, 91.04, 337.2, 1333, 21230],
    ("zero-copy", "read", "write"): [None, 13.72, 92.22, 323.9, 1267, 20200],
    ("managed", "write", "read"): [None, 1868, 1957, 2227, 6648, 101300],
}

# The predictions that miss by more than 7%, with their ratios to the published times.
MISSES = {
    ("copy-pageable", "read", 2**8): 1.87, ("copy-pageable", "read", 2**16): 1.24,
    ("copy-pageable", "read", 2**25): 0.69, ("zero-copy", "read", 2**16): 1.12,
    ("zero-copy", "write", 2**16): 1.35, ("managed", "read", 2**23): 1.12,
}


def ratio_of(label, predicted, published):
    print(f"{label}: {predicted:.3g} s / {published:.3g} s = {predicted / published:.2f}")
    return predicted / published


def seconds_of_transfer(name, cpu, gpu, size):
    entry = strategy(advice(f"--target mi250x --xnack on --size {size} --cpu {cpu} --gpu {gpu}"),
                     name)
    moves = sum(term["seconds"] for term in entry["terms"] if term["part"] == "moves")
    return moves or seconds_off_cpu(entry)


def frontier_ratios():
    """The ratio for each (strategy, use by the GPU, size)."""
    return {(name, gpu, size): ratio_of(f"{name}, GPU {gpu}, {size} B",
                                        seconds_of_transfer(name, cpu, gpu, size) + EVENT_US / 1e6,
                                        published / 1e6)
            for (name, cpu, gpu), timings in FRONTIER.items()
            for size, published in zip(SIZES, timings) if published}


class Timings(unittest.TestCase):
    def test_whole_programs_on_lumi(self):
        ratios, cells = [], defaultdict(list)
        for mode, timings in LUMI.items():
            document = advice(EXERCISE, mode)
            for name, published in timings.items():
                predicted = strategy(document, name)["seconds"]
                ratios.append(ratio_of(f"{name}, XNACK {mode}", predicted, published))
                cells[name].append(f"{predicted:.3g} / {published:.3g}")
            self.assertEqual(document["best"], min(timings, key=timings.get))
        assert_says(self, "README.md", f"times are {span(ratios)} of those published")
        for name, (off, on) in cells.items():
            note = ", the pick and the fastest" if name == document["best"] else ""
            assert_says(self, "docs/reference/advise.md", f"| `{name}`{note} | {off} | {on} |")

    def test_single_transfers_on_frontier(self):
        ratios = frontier_ratios()
        self.assertEqual({case: round(ratio, 2) for case, ratio in ratios.items()
                          if abs(ratio - 1) > 0.07}, MISSES)
        assert_says(self, "docs/reference/advise.md", f"Against {len(ratios)} of Pearson's")
        worst = ratios.pop(("copy-pageable", "read", 256))
        assert_says(self, "docs/reference/advise.md", f"the ratio is {span(ratios.values())}, "
                    f"but {worst:.2f} for a pageable copy of 256 B")


if __name__ == "__main__":
    support.main()
