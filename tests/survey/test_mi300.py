"""The survey of an emulated MI300A and MI300X."""

import unittest

import support
from support import UMX, run
from support.survey import emulated, largest, one, probe, require_rocm, select

EVENT_SECONDS = 7.5e-6


def rate_without_event(row):
    """The published rates are for sizes at which the event that times a row hardly counts."""
    return row["gb_per_s"] * row["seconds"] / (row["seconds"] - EVENT_SECONDS)


class OnMi300(unittest.TestCase):
    def setUp(self):
        require_rocm()

    def survey(self, platform, *options):
        """Its rows, and its conclusions as one text."""
        survey = emulated("--platform", platform, "--builds", "xnack-any", "--size", "4MiB",
                          "--xnack", "on", *options)
        said = " ".join(survey["conclusions"])
        self.assertEqual({row["status"] for row in survey["results"] if "kind" in row}, {"ok"})
        self.assertNotIn("FINDING", said)
        return survey["results"], said


class BeforeRocm6(OnMi300):
    def test_the_message_gives_the_command_that_works(self):
        done = run(UMX, "survey", "--platform", "mi300a", "--emulate")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"^umx: mi300a needs ROCm 6 or later.* \./run --rocm 7 "
                                      r"survey --platform mi300a --emulate\n$")


class FromRocm6(OnMi300):
    def test_an_apu_has_one_memory(self):
        rows, said = self.survey("mi300a", "--gpus", 2, "--kinds", "system,pinned,device,managed",
                                 "--probes", "placement,migration,zero-copy,peer")
        for row in select(rows, probe="placement"):
            self.assertEqual((row["gpu_access"], row["cpu_access"]), ("local", "local"))
        self.assertEqual({row["pages_moved"] for row in rows if "pages_moved" in row}, {0})
        rates = [largest(rows, case="read", kind=kind)["gb_per_s"]
                 for kind in ("system", "pinned", "device")]
        self.assertEqual(rates, sorted(set(rates)))
        for kind in ("system", "pinned"):  # 58 GB/s is published for both, at 64 MiB.
            copy = largest(rows, case="copy-to-device", kind=kind)
            self.assertAlmostEqual(rate_without_event(copy), 55, delta=5)
        self.assertEqual(one(rows, case="peer-write", gpu=0)["documented"]["gb_per_s"], 103.5)
        for words in ("share one memory", "moved a page", "has to map each page", "still copies",
                      "Managed pages stay where they are"):
            self.assertIn(words, said)
        self.assertNotRegex(said, "migrates|crosses the link|LOST|silently")

    def test_another_apus_managed_pages_are_read_at_the_links_rate(self):
        rows, _ = self.survey("mi300a", "--gpus", 2, "--probes", "peer", "--kinds", "managed",
                              "--xnack", "off")
        self.assertEqual({row["pages_moved"] for row in rows}, {0})
        for gpu in (0, 1):  # 103 to 104 GB/s is published.
            row = one(rows, case="peer-touch", gpu=gpu)
            self.assertAlmostEqual(rate_without_event(row), 103.5, delta=15)

    def test_an_mi300x_migrates_and_keeps_its_atomics(self):
        rows, said = self.survey("mi300x", "--kinds", "managed", "--probes", "migration,atomics")
        self.assertEqual(largest(rows, case="gpu-first-touch")["pages_moved"], 1024)
        self.assertEqual({row["correct"] for row in select(rows, method="hardware")}, {True})
        for words in ("managed memory migrates", "No atomic update was lost", "with the CPU's"):
            self.assertIn(words, said)


def load_tests(loader, tests, pattern):
    has_mi300 = probe("placement").exists() and support.hip_release() >= (6, 0)
    return loader.loadTestsFromTestCase(FromRocm6 if has_mi300 else BeforeRocm6)


if __name__ == "__main__":
    support.main()
