"""`umx try` with no emulator, over a stand-in for HIP."""

import json
import unittest

import support
from support import TEST_BIN, UMX, run
from trying import tried, valid

PACED = ("--site", "paced.c", "--", TEST_BIN / "paced")


class Measured(unittest.TestCase):
    def test_runs_are_announced_and_repeated_in_turn(self):
        document, errors = tried("--as", "device", "--samples", 2, *PACED)
        self.assertRegex(errors, r"\Aumx try: at most 5 runs")
        self.assertEqual([line.split()[1] for line in errors.splitlines()[1:]],
                         ["as-is", "as-is", "device", "as-is", "device"])
        self.assertEqual(sorted(valid(document)), ["as-is", "device"])
        for entry in document["runs"]:
            self.assertEqual((entry["basis"], entry["samples"]), ("measured", 2))
        self.assertGreaterEqual(document["by"]["as-is"]["seconds"], 0.2)

    def test_a_run_that_hangs_is_stopped_and_not_repeated(self):
        temporary = support.scratch(self)
        document, errors = tried("--as", "zero-copy", "--timeout", 4, *PACED, TMPDIR=temporary)
        self.assertEqual(list(temporary.iterdir()), [])
        self.assertIn("time limit of 4 s", document["by"]["zero-copy"]["reason"])
        self.assertEqual(errors.count("] zero-copy"), 1)

    def test_a_program_that_hangs_as_it_is_has_a_fault(self):
        document, _ = tried("--timeout", 0.5, "--", "sleep", 60, status=1)
        self.assertIn("time limit of 0.5 s", document["by"]["as-is"]["reason"])

    def test_with_every_strategy_forbidden_nothing_runs(self):
        done = run(UMX, "try", "--as", "managed", *PACED, UMX_KINDS="device")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"\Aumx: no strategy can be tried.*UMX_KINDS")

    def test_what_is_forbidden_or_known_to_fault_is_not_run(self):
        document, errors = tried("--as", "device,managed,system", "--samples", 1, *PACED,
                                 UMX_KINDS="device,system")
        self.assertIn("at most 3 runs", errors)
        self.assertEqual([document["by"][name]["ran"] for name in ("device", "managed", "system")],
                         [True, False, False])
        self.assertIn("UMX_KINDS", document["by"]["managed"]["reason"])
        self.assertIn("fatal fault [documented]", document["by"]["system"]["reason"])

    def test_the_screen_the_file_and_no_litter(self):
        folder, temporary = support.scratch(self), support.scratch(self) / "a %h b"
        temporary.mkdir()
        done = run(UMX, "try", "--as", "managed", "--samples", 1, "-o", folder / "try.json", *PACED,
                   TMPDIR=temporary)
        document = json.loads((folder / "try.json").read_text())
        self.assertEqual((document["schema"], document["version"]), ("umx-try", 1))
        self.assertTrue(" ".join(done.stdout.split()).startswith(document["summary"]))
        self.assertIn("Valid, fastest first [measured]", done.stdout)
        self.assertEqual(list(temporary.iterdir()), [])


class Usage(unittest.TestCase):
    def test_mistakes_are_named(self):
        for words, status, message in (
                ((), 2, "name a program"),
                (("--as", "copy-pinned", "true"), 2, "expected a list from: device,"),
                (("--match", "(", "true"), 2, "not a regular expression"),
                (("--tolerance", "5%", "true"), 2, "a fraction below 1"),
                (("--site", " ", "true"), 2, "a part of a call site"),
                (("--set", "a.c:1", "true"), 2, "a site and its strategy"),
                (("--set", "=device", "true"), 2, "a part of a call site"),
                (("--set", "a.c:1=copy-pinned", "true"), 2, "zero-copy"),
                (("--set", "a.c:1=device,managed", "true"), 2, "one strategy"),
                (("--set", "a.c:1=device", "--as", "managed", "true"), 2, "cannot go with"),
                (("--platform", "mi210", "true"), 2, "need --emulate"),
                (("-o", "out.txt", "--result", "out.txt", "true"), 2, "would overwrite"),
                (("no-such-program",), 2, "cannot run 'no-such-program'"),
                (("true",), 3, "nothing to try")):
            with self.subTest(words):
                done = run(UMX, "try", *words)
                self.assertEqual((done.returncode, done.stdout), (status, ""))
                self.assertIn(message, done.stderr)


if __name__ == "__main__":
    support.main()
