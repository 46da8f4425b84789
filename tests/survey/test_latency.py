"""The latency sweep on the emulator, whose caches and their times are known."""

import unittest

import support
from support import UMX, run
from support.survey import emulated, one, require_rocm

OPTIONS = ("--probes", "latency", "--builds", "xnack-any", "--xnack", "off")
KIB, MIB = 1 << 10, 1 << 20


class Latency(unittest.TestCase):
    def test_it_finds_the_caches_of_an_mi250x(self):
        survey = emulated(*OPTIONS)
        # The published cycles of a load, at 1.7 GHz. The instructions of a step add a few more.
        for size, cycles in ((4 * KIB, 125), (16 * KIB, 125), (32 * KIB, 258), (8 * MIB, 258),
                             (32 * MIB, 665), (64 * MIB, 665)):
            row = one(survey["results"], bytes=size)
            self.assertEqual(row["basis"], "modelled")
            self.assertAlmostEqual(row["latency_ns"] * 1.7, cycles + 8, delta=8, msg=size)
        self.assertRegex(" ".join(survey["conclusions"]),
                         r"3 levels: L1 cache \([\d.]+ ns, up to 16 KiB\), L2 cache \(\d+ ns, up "
                         r"to 8 MiB\) and memory \(\d+ ns, from 32 MiB\)\.")

    def test_a_short_sweep_repeats_exactly_and_says_what_it_missed(self):
        first, second = (emulated(*OPTIONS, "--size", "4MiB") for _ in range(2))
        self.assertEqual(first["results"], second["results"])
        self.assertIn("The memory itself was not seen", " ".join(first["conclusions"]))

    def test_without_device_memory_it_says_why_it_did_not_run(self):
        done = run(UMX, "survey", "--emulate", *OPTIONS, "--kinds", "pinned")
        self.assertEqual(done.returncode, 0)
        self.assertIn("needs device in --kinds", done.stdout)


if __name__ == "__main__":
    require_rocm()
    support.main()
