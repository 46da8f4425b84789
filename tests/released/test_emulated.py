"""What is written on the emulator still has every released key."""


import support
from kept import Comparing
from support import SOURCE, TEST_BIN, UMX, run, scratch


class Emulated(Comparing):
    def test_info(self):
        self.assert_has_released_keys(run(UMX, "info", "--emulate", "--json").stdout, "info.json")

    def test_survey(self):
        done = run(UMX, "survey", "--emulate", "--kinds", "managed", "--builds", "xnack-any",
                   "--xnack", "on", "--size", "4MiB", "--json")
        self.assert_has_released_keys(done.stdout, "survey.json")

    def test_trace(self):
        program = scratch(self) / "sum"
        built = run("hipcc", "-g", "-munsafe-fp-atomics",
                    "--offload-arch=gfx90a", SOURCE / "tests/emu/programs/managed_sum.hip", "-o",
                    program)
        self.assertEqual(built.returncode, 0, built.stderr)
        done = run(UMX, "trace", "--emulate", "--json", "--", program, HSA_XNACK=1)
        self.assert_has_released_keys(done.stdout, "trace.json")

    def test_allocations(self):
        file = scratch(self) / "allocations.json"
        run(UMX, "emulate", "--", TEST_BIN / "leaker", "managed", HSA_XNACK=1, UMX_REPORT=file)
        self.assert_has_released_keys(file.read_text(), "allocations.json")


if __name__ == "__main__":
    support.main()
