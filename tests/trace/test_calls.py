"""HIP's less common entry points, its last error, and what follows a fault."""

import re
import signal
import unittest

import support
from support import TEST_BIN, UMX, run, scratch
from tracing import build_fixable, findings, only, trace

CALLS = TEST_BIN / "traced-calls"
ATOMIC = "fp-atomic-on-fine-grain"
BOTH_WAYS = (["--emulate"], [])


class Calls(unittest.TestCase):
    def scenarios(self, prefix):
        """Those that the program has with the headers that it was built with."""
        names = [name for name in run(CALLS).stdout.split() if name.startswith(prefix)]
        self.assertTrue(names)
        return names

    def test_every_way_to_launch_is_followed(self):
        for scenario in self.scenarios("lost_"):
            for options, finding in zip(BOTH_WAYS, (ATOMIC, ATOMIC + "?")):
                with self.subTest(scenario, options=options):
                    done, document = trace(CALLS, scenario, options=options)
                    self.assertEqual((done.stdout, findings(document)), ("0\n", [finding]),
                                     done.stderr)
                    launches = [call for call in document["calls"] if "Launch" in call["call"]]
                    self.assertEqual([call["count"] for call in launches], [1])

    def test_every_way_to_steer_pages_is_followed(self):
        for scenario in self.scenarios("clean_"):
            for options in BOTH_WAYS:
                with self.subTest(scenario, options=options):
                    done, document = trace(CALLS, scenario, options=options)
                    self.assertEqual((done.returncode, findings(document)), (0, []), done.stderr)
                    self.assertIn("No findings", done.stderr)

    def test_every_way_to_copy_is_counted(self):
        for scenario in self.scenarios("copied_"):
            with self.subTest(scenario):
                done, document = trace(CALLS, scenario)
                self.assertEqual(done.returncode, 0, done.stderr)
                call = only(document["calls"], call=scenario.split("_")[1])
                self.assertEqual((call["count"], call["bytes"], call["failed"]), (1, 64, 0))
                self.assertEqual(only(document["allocations"])["bytes_copied_in"], 64)

    def test_memory_that_is_not_followed_is_named(self):
        named = {"gap_stream_value": "hipStreamWriteValue32", "gap_virtual_memory": "hipMemCreate"}
        for scenario in self.scenarios("gap_"):
            with self.subTest(scenario):
                done, document = trace(CALLS, scenario)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertIn(named[scenario], done.stderr.split("Not observed")[1])

    def test_the_last_error_is_the_programs_own(self):
        for scenario in self.scenarios("error_"):
            with self.subTest(scenario):
                untraced = run(UMX, "emulate", "--", CALLS, scenario)
                done, _ = trace(CALLS, scenario)
                self.assertIn("hip", untraced.stdout)
                self.assertEqual((done.returncode, done.stdout), (0, untraced.stdout))

    def test_a_fault_is_the_only_finding_whether_or_not_the_program_survives(self):
        for options in BOTH_WAYS:
            with self.subTest(options=options):
                done, document = trace(CALLS, "careless_after_a_fault",
                                       options=[*options, "--fail-on", "error"])
                self.assertEqual(findings(document), ["gpu-access-to-pageable"], done.stderr)
                self.assertEqual(done.returncode,
                                 1 if support.survives_gpu_faults() else -signal.SIGABRT)
                self.assertIn("The GPU faulted, and no later work", done.stderr)

    def test_a_trap_is_no_leak_and_no_all_clear(self):
        for options in BOTH_WAYS:
            with self.subTest(options=options):
                done, document = trace(CALLS, "careless_after_a_trap", options=options)
                self.assertEqual((findings(document), document["coverage"]["extent"]),
                                 ([], "partial"), done.stderr)

    def test_the_flags_that_a_finding_names_cure_it(self):
        program = scratch(self) / "fixable"
        _, document = trace(build_fixable(program, "--offload-arch=gfx90a", "-munsafe-fp-atomics"))
        fix = only(document["findings"], id=ATOMIC)["fix"]
        self.assertIn("without -munsafe-fp-atomics", fix)
        flags = re.findall(r"(?<= )-f[\w-]+", fix)
        done, document = trace(build_fixable(program, "--offload-arch=gfx90a", *flags))
        self.assertEqual((done.stdout, findings(document)), ("64 64 64\n", []))


if __name__ == "__main__":
    support.main()
