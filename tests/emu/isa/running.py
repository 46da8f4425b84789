"""Runs a test program, which prints "ok" for each check that the device passes."""

import unittest

import support


def platforms():
    """One for each target that this ROCm knows, the newest first."""
    return ["mi300x", "mi250x"] if support.hip_release() >= (6, 0) else ["mi250x"]


def emulate(program, platform, *arguments, **settings):
    return support.run(program, *arguments, LD_PRELOAD=support.EMULATOR,
                       UMX_EMU_PLATFORM=platform, **settings)


class Running(unittest.TestCase):
    def built(self, name, needs="hipcc"):
        program = support.TEST_BIN / f"isa-{name}"
        support.require(program, needs)
        return program

    def check_on(self, platform, program, least, **settings):
        result = emulate(program, platform, **settings)
        lines = result.stdout.splitlines()
        self.assertEqual([line for line in lines if not line.startswith("ok ")], [], result.stderr)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertGreaterEqual(len(lines), least)

    def check(self, program, least):
        for platform in platforms():
            with self.subTest(platform):
                self.check_on(platform, program, least, UMX_EMU_TRANSLATE_AFTER=1)

    def check_both_builds(self, program, least, on=None):
        """A run in each way. With two targets, the plain loop takes the second."""
        on = on or platforms()
        with self.subTest(f"{on[0]} in blocks"):
            self.check_on(on[0], program, least, UMX_EMU_TRANSLATE_AFTER=0)
        with self.subTest(f"{on[0]} translated"):
            self.check_on(on[0], program, least, UMX_EMU_TRANSLATE_AFTER=1)
        with self.subTest(f"{on[-1]} by the plain loop"):
            self.check_on(on[-1], program, least, UMX_EMU_SIMD="baseline", UMX_EMU_THREADS=3)
