"""The model beside published times, and the manual's account of its errors.

With --print, this writes the rows of the tables in docs/internals/timing.md instead."""

import collections
import functools
import statistics
import sys
import unittest

import support

MOST_MEDIAN_ERROR = 0.2
MOST_FACTOR = 1.6
MOST_PEER_ERROR = 0.15
KIB, MIB = 1 << 10, 1 << 20

MACHINES = {"mi250x": ("mi250x", 1), "mi210": ("mi210", 1), "frontier": ("mi250x", 8),
            "mi250x-no-events": ("mi250x", 1), "mi300a": ("mi300a", 2),
            "mi300x": ("mi300x", 2)}
DIES, NODE = ("mi250x", "mi210"), ("frontier",)
ON_ROCM_6 = "mi250x-no-events", "mi300a", "mi300x"
BY_HOST_CLOCK = "mi250x-no-events", "mi300a"

# ROCm 5 lets these fault the pages in, as it did for their source. Later releases pin the pages.
MISSES_AFTER_ROCM_5 = {(f"pageable-copy-{way}", size * MIB)
                       for way in ("in", "out") for size in (32, 64, 128, 256)}

# They also send these through a copy engine, where the source's release seems to have used the CPU.
MISSES_AFTER_ROCM_5 |= {("pageable-copy-in", KIB), ("pageable-copy-in", 4 * KIB)}

# These miss the target, as the manual says: the CPU's copy to a staging buffer takes no time.
STAGED_COPIES = {(machine, f"pageable-copy-{way}", 1000 * KIB)
                 for machine in BY_HOST_CLOCK for way in ("in", "out")}

# ROCm 7 makes these with a kernel, where the source's release used a copy engine.
MISSES_ON_ROCM_7 = {("mi250x-no-events", "copy-in", 4 * KIB), ("mi300a", "copy-in", 4 * KIB),
                    ("mi300a", "copy-out", 4 * KIB), ("mi300a", "pageable-copy-out", 100 * KIB)}

Figure = collections.namedtuple("Figure", "gpu role quantity bytes modelled published ratio")


def is_rocm_5():
    return support.hip_release() < (6, 0)


@functools.lru_cache(maxsize=None)
def figures_of(name):
    program = support.TEST_BIN / "emu-figures"
    support.require(program, "hipcc")
    platform, gpus = MACHINES[name]
    result = support.run(program, name, LD_PRELOAD=support.EMULATOR, UMX_EMU_PLATFORM=platform,
                         UMX_EMU_GPUS=gpus, HSA_XNACK=int(is_rocm_5()),
                         UMX_EMU_HOST_CLOCK="modelled" if name in BY_HOST_CLOCK else "real")
    assert result.returncode == 0, result
    found = []
    for role, quantity, size, *times in map(str.split, result.stdout.splitlines()):
        modelled, published = map(float, times)
        found.append(
            Figure(name, role, quantity, int(size), modelled, published, modelled / published))
    return found


def figures(names=DIES):
    return [figure for name in names for figure in figures_of(name)]


def held_out(names=DIES):
    return [figure for figure in figures(names) if figure.role == "held-out"]


def median_error(names=DIES):
    return statistics.median(abs(figure.ratio - 1) for figure in held_out(names))


def summary(names):
    return f"On the {len(held_out(names))} others, the median error is {median_error(names):.0%}"


def is_miss(figure):
    return not 1 / MOST_FACTOR <= figure.ratio <= MOST_FACTOR


def size_text(size):
    unit, name = next((1 << shift, name) for shift, name in ((30, "GiB"), (20, "MiB"), (10, "KiB"))
                      if size > 0.97 * (1 << shift))
    return f"{size / unit:.3g} {name}"


def cell(figure):
    ratio = f"{figure.ratio:.2f}"
    ratio = f"**{ratio}**" if is_miss(figure) else ratio
    ratio = f"({ratio})" if figure.role == "seen" else ratio
    return f"{size_text(figure.bytes)}: {ratio}" if figure.bytes else ratio


def table(names):
    cells = collections.defaultdict(list)
    for figure in figures(names):
        cells[figure.gpu, figure.quantity].append(cell(figure))
    return [f"| {gpu} | `{quantity}` | {'; '.join(row)} |"
            for (gpu, quantity), row in cells.items()]


def manual():
    return (support.SOURCE / "docs/internals/timing.md").read_text()


class Accuracy(unittest.TestCase):
    def test_the_median_error_of_the_held_out_figures_meets_its_target(self):
        self.assertLess(median_error(), MOST_MEDIAN_ERROR)

    def test_only_the_known_misses_are_beyond_the_factor(self):
        known = set() if is_rocm_5() else MISSES_AFTER_ROCM_5
        self.assertLessEqual({(f.quantity, f.bytes) for f in figures() if is_miss(f)}, known)

    def test_the_manual_gives_these_errors(self):
        """They are for ROCm 5. Later releases copy in other ways and have other compilers."""
        for row in table(DIES):
            self.assertIn(row if is_rocm_5() else row[:row.rindex("`")], manual())
        if is_rocm_5():
            self.assertIn(summary(DIES), manual())

    def assert_near(self, between_gpus):
        for figure in between_gpus:
            self.assertLess(abs(figure.ratio - 1), MOST_PEER_ERROR, figure)

    def assert_in_manual(self, names):
        for row in *table(names), summary(names):
            self.assertIn(row, manual())

    def test_rates_between_gpus_are_near_the_published_ones(self):
        """Frontier's are from ROCm 5, and later releases copy in other ways."""
        if is_rocm_5():
            self.assert_near(figures(NODE))
        else:
            self.assert_near(f for f in figures(ON_ROCM_6) if f.quantity.endswith("-0-1"))

    def test_the_manual_gives_the_errors_of_nodes_and_of_mi300(self):
        if is_rocm_5():
            self.assert_in_manual(NODE)
        else:
            self.assertLess(median_error(ON_ROCM_6), MOST_MEDIAN_ERROR)
            self.assertLessEqual(
                {(f.gpu, f.quantity, f.bytes) for f in figures(ON_ROCM_6) if is_miss(f)},
                STAGED_COPIES | (MISSES_ON_ROCM_7 if support.hip_release() >= (7, 0) else set()))
            for row in table(ON_ROCM_6):
                self.assertIn(row[:row.rindex("`")], manual())


if __name__ == "__main__":
    if "--print" in sys.argv:
        for group in (DIES, NODE) if is_rocm_5() else (ON_ROCM_6,):
            print(*table(group), summary(group), sep="\n")
    else:
        support.main()
