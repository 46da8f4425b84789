"""Every option and variable takes the same GPU names, modes and sizes."""

import json
import unittest

import support
from inputs import WithInputs
from support import EMULATOR, UMX, run
from support.survey import probe, require_rocm

# A name, the product that it is taken as, and whether that is a choice that umx has to tell.
NAMES = [("mi250x", "mi250x", False), (" MI250X ", "mi250x", False), ("MI-210", "mi210", False),
         ("AMD Instinct MI250X", "mi250x", False), ("AMD Instinct™ MI210", "mi210", False),
         ("AMD Instinct MI250X/MI250", "mi250x", False), ("MI250", "mi250x", True),
         ("MI200", "mi250x", True), ("gfx90a", "mi250x", True),
         ("GFX90A:sramecc+:xnack-", "mi250x", True), ("amdgcn-amd-amdhsa--gfx90a", "mi250x", True)]
NOT_NAMES = ["mi999", "gfx", "gfx90", "gfx90agfx942", "gfx90a:xnack", "mi250x/mi300a", "h100"]


def advice(*options):
    done = run(UMX, "advise", "--size", "1M", "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class WithoutRocm(WithInputs):
    def devices(self, text):
        answer = json.loads(self.shell('umx doctor --json --device "$1" app', text).stdout)
        return [device.split(":")[0] for device in answer["devices"]]

    def test_names(self):
        for name, product, told in NAMES:
            with self.subTest(name):
                document = advice("--target", name)
                self.assertEqual(document["target"]["name"], product)
                self.assertEqual(f"is taken as {product}" in " ".join(document["notes"]), told)
                self.assertEqual(self.devices(name), ["gfx90a"])
                done = run(UMX, "emulate", "--platform", name, "--", "printenv", "UMX_EMU_PLATFORM")
                self.assertEqual(done.stdout, f"{product}\n")
                self.assertEqual(f"is taken as {product}" in done.stderr, told)
                for done in (run(UMX, "emulate", "--", "true", UMX_EMU_PLATFORM=name),
                             run("true", LD_PRELOAD=EMULATOR, UMX_EMU_PLATFORM=name)):
                    self.assertEqual((done.returncode, done.stderr.count(f"is taken as {product}")),
                                     (0, told))

    def test_other_families(self):
        for name, product, processor in [
                ("gfx942", "mi300x", "gfx942"), ("gfx908", "mi100", "gfx908"),
                ("AMD Instinct MI300A Accelerator", "mi300a", "gfx942"),
                ("RDNA3", "rdna3", "gfx1100"), ("Radeon RX 7800 XT", "rdna3", "gfx1101")]:
            self.assertEqual(advice("--target", name)["target"]["name"], product)
            self.assertEqual(self.devices(name), [processor])
        self.assertIn("no figures for gfx1030", run(UMX, "advise", "--target", "RX 6800").stderr)

    def test_what_is_no_name_is_refused_everywhere(self):
        for name in NOT_NAMES:
            for line in ('advise --size 1M --target "$1"', 'doctor --device "$1" app',
                         'inspect --atomics --device "$1" app', 'emulate --platform "$1" -- true'):
                with self.subTest(line, name=name):
                    self.assertEqual(self.shell(f"umx {line}", name).returncode, 2)
            self.assertEqual(run(UMX, "emulate", "true", UMX_EMU_PLATFORM=name).returncode, 2)

    def test_lists_of_devices(self):
        for text in ("gfx90a gfx942", "gfx90a;gfx942", "gfx90a, gfx942,", "gfx90a\ngfx942\n",
                     "AMD Instinct MI250X AMD Instinct MI300A", "MI 250X gfx942:xnack+"):
            self.assertEqual(self.devices(text), ["gfx90a", "gfx942"], text)

    def test_modes(self):
        for mode, words in (("on", "on 1 TRUE yes xnack+"), ("off", "Off 0 false no XNACK-")):
            for word in words.split():
                document = advice("--target", "mi250x", "--xnack", word)
                self.assertEqual(document["target"]["xnack"], mode)
        self.assertEqual(advice("--target", "gfx90a:xnack+")["target"]["xnack"], "on")
        done = self.shell("umx advise --trace trace.json --target gfx90a:xnack- --json")
        self.assertEqual(json.loads(done.stdout)["target"]["xnack"], "off")
        done = self.shell("umx advise --size 1M --target gfx90a:xnack+ --xnack 0")
        self.assertIn("conflict", done.stderr)

    def test_sizes(self):
        for text, size in [("1GB", 10**9), ("4.1 gb", 41 * 10**8), ("1.5G", 3 << 29),
                           ("2Gi", 2 << 30), ("1.5e9", 15 * 10**8), ("1000000.0", 10**6)]:
            document = advice("--target", "mi250x", "--size", text)
            self.assertEqual(document["workload"]["bytes"], size)
        for text in ("1.5", "1.5B", "1,5G", "0", "-1G", "G", "1GiBs", "nan", "2000T"):
            done = run(UMX, "advise", "--target", "mi250x", "--size", text)
            self.assertEqual(done.returncode, 2, text)
            self.assertIn("expected a size", done.stderr)


class OnTheEmulator(unittest.TestCase):
    def setUp(self):
        require_rocm()

    def test_variables(self):
        done = run(UMX, "info", "--emulate", "--json", UMX_EMU_PLATFORM="AMD Instinct MI210",
                   UMX_EMU_MEMORY="1.024GB", UMX_EMU_HMM="Off")
        gpu = json.loads(done.stdout)["machine"]["gpus"][0]
        self.assertEqual((gpu["platform"], gpu["memory_bytes"], gpu["svm"]),
                         ("mi210", 1024 * 10**6, False))

    def test_a_survey_records_the_usual_spellings(self):
        done = run(UMX, "survey", "--emulate", "--xnack", "1", "--probes", "coherence", "--kinds",
                   "pinned", "--builds", "xnack-any", "-o", "-", UMX_EMU_CPU_TOUCH="Stay")
        survey = json.loads(done.stdout)
        self.assertEqual(survey["machine"]["cpu_touch"], "stay")
        self.assertEqual({row["xnack"] for row in survey["results"]}, {True})

    def test_a_trace_prints_statistics(self):
        done = run(UMX, "trace", "--emulate", "--stats", "--", probe("coherence"),
                   "--kinds", "pinned")
        self.assertIn("umx-emu: modelled mi250x totals", done.stderr)
        self.assertIn("need --emulate", run(UMX, "trace", "--stats", "--", "true").stderr)


if __name__ == "__main__":
    support.main()
