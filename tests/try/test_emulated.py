"""`umx try` on the real runtime over the emulator."""

import re
import unittest

import support
from support import SOURCE, TEST_BIN, UMX, run
from trying import tried, valid

PROGRAM = TEST_BIN / "tried-scenarios"


def site(name):
    lines = (SOURCE / "tests/try/scenarios.hip").read_text().splitlines()
    return next(f"scenarios.hip:{number}" for number, line in enumerate(lines, 1)
                if line.endswith(f"// site: {name}"))


def emulated(scenario, *options, **more):
    return tried("--emulate", *options, "--", PROGRAM, scenario, **more)[0]


class Strategies(unittest.TestCase):
    def test_a_prefetch_wins_where_kernels_reuse_an_array_without_xnack(self):
        document = emulated("two_arrays", "--site", site("reused"),
                            "--as", "managed,managed-prefetch")
        self.assertEqual(valid(document), ["managed-prefetch", "as-is", "managed"])
        self.assertEqual(document["best"], "managed-prefetch")
        self.assertEqual(document["by"]["managed"]["seconds"], document["by"]["as-is"]["seconds"])
        self.assertEqual({entry["basis"] for entry in document["runs"]}, {"modelled"})

    def test_arrays_from_one_wrapper_are_replaced_apart(self):
        for name, blocks in (("shared", 1), ("wrapper", 2)):
            document = emulated("two_arrays", "--site", site(name), "--as", "zero-copy",
                                HSA_XNACK=1)
            self.assertEqual(document["by"]["zero-copy"]["blocks"], blocks)
            self.assertGreater(document["by"]["zero-copy"]["speed_up"], 3)

    def test_each_site_can_have_a_strategy_of_its_own(self):
        document = emulated("two_arrays", "--set", site("reused") + "=managed-prefetch",
                            "--set", site("wrapper") + "=zero-copy")
        alone = emulated("two_arrays", "--site", site("reused"), "--as", "managed-prefetch")
        self.assertEqual([entry["strategy"] for entry in document["sites"]],
                         ["managed-prefetch", "zero-copy"])
        self.assertEqual((document["best"], document["by"]["combined"]["blocks"]), ("combined", 2))
        # Without XNACK, the other array is on the host either way.
        self.assertEqual(document["by"]["combined"]["seconds"],
                         alone["by"]["managed-prefetch"]["seconds"])

    def test_the_time_is_the_sum_of_the_emulators_own_statistics(self):
        stats = run(UMX, "emulate", "--stats", "--", PROGRAM, "two_arrays").stderr
        total = sum(float(us) for us in re.findall(r"(?m)^umx-emu: +\d+ +([\d.]+) ", stats))
        document = emulated("two_arrays", "--as", "device")
        self.assertAlmostEqual(document["by"]["as-is"]["seconds"] * 1e6 / total, 1, places=2)
        # The CPU uses these arrays, and that has no price in device memory.
        self.assertEqual((valid(document)[0], document["best"]), ("device", "as-is"))
        self.assertIn("only through copies, use device", document["summary"])

    def test_fills_copies_and_frees_work_under_every_strategy(self):
        document = emulated("copies", HSA_XNACK=1)
        for entry in document["runs"]:
            if "needs two pointers" not in entry.get("reason", ""):
                self.assertTrue(entry["valid"], entry)
                self.assertEqual(entry.get("blocks", 2), 2)
        self.assertEqual(len(document["runs"]), 11)
        self.assertEqual(document["best"], "as-is")

    def test_a_block_from_malloc_is_replaced_and_grown(self):
        document = emulated("from_malloc", "--site", site("calloc"), "--as", "zero-copy,managed")
        self.assertEqual(sorted(valid(document)), ["as-is", "managed", "zero-copy"])
        self.assertEqual([entry["call"] for entry in document["sites"]], ["calloc"])

    def test_copies_that_fall_to_the_cpu_are_not_free(self):
        document = emulated("round_trips", "--as", "zero-copy,managed")
        self.assertEqual(document["best"], "as-is")
        for name in ("zero-copy", "managed"):
            self.assertGreater(document["by"][name]["seconds"], 2 * 16 * 2**20 / 21.33e9)

    def test_every_block_that_the_gpu_faults_on_is_found(self):
        document = emulated("two_from_malloc", "--as", "managed,zero-copy", status=1)
        self.assertEqual(sorted(valid(document)), ["managed", "zero-copy"])
        self.assertEqual(document["by"]["managed"]["blocks"], 2)

    def test_only_malloc_memory_that_migrates_is_sampled(self):
        document = emulated("two_from_malloc", "--as", "zero-copy,system", "--samples", 2,
                            HSA_XNACK=1)
        self.assertEqual({name: entry["samples"] for name, entry in document["by"].items()},
                         {"as-is": 2, "system": 2, "zero-copy": 1})

    def test_the_times_of_processes_add_up(self):
        once = emulated("round_trips", "--as", "device")
        twice, _ = tried("--emulate", "--as", "device", "--", "sh", "-c", '"$@"; "$@"', "sh",
                         PROGRAM, "round_trips")
        self.assertAlmostEqual(twice["by"]["as-is"]["seconds"] / once["by"]["as-is"]["seconds"], 2,
                               places=2)
        self.assertIn("2 processes used the GPU", " ".join(twice["notes"]))


class Validity(unittest.TestCase):
    def test_a_fault_and_lost_atomics_are_not_valid(self):
        document = emulated("lost_sum", "--as", "zero-copy,managed-coarse,system", status=1)
        self.assertEqual(valid(document), ["managed-coarse"])
        self.assertEqual(document["best"], "managed-coarse")
        self.assertIn("fp-atomic-on-fine-grain", document["by"]["as-is"]["reason"])
        self.assertIn("gpu-access-to-pageable", document["by"]["system"]["reason"])
        self.assertNotIn("seconds", document["by"]["zero-copy"])

    def test_a_fault_that_a_strategy_would_hide_gets_no_cure(self):
        document = emulated("freed_wrongly", status=1)
        self.assertEqual((list(document["by"]), document.get("best")), (["as-is"], None))
        self.assertIn("wrong-free", document["by"]["as-is"]["reason"])

    def test_the_cpu_fills_no_more_than_hip_would(self):
        far = emulated("filled_too_far", "--as", "system", "--samples", 1, HSA_XNACK=1)
        self.assertTrue(far["by"]["system"]["valid"])
        graph = emulated("filled_in_graph", "--as", "system", HSA_XNACK=1)
        self.assertIn("A graph fills a block", graph["by"]["system"]["reason"])

    def test_a_program_that_cannot_be_timed_is_not_called_faulty(self):
        done = run(UMX, "try", "--emulate", "--", PROGRAM, "no_exit")
        self.assertEqual(done.returncode, 3)
        self.assertIn("ends without exit()", done.stderr)

    def test_the_user_says_which_output_counts(self):
        result = support.scratch(self) / "result"
        for options, agrees in (((), False), (("--match", "^sum"), True),
                                (("--ignore", "process", "--tolerance", "1e-4"), True),
                                (("--result", result), True)):
            with self.subTest(options):
                document = emulated("noisy", "--as", "zero-copy", *options, RESULT=result)
                self.assertEqual(document["by"]["zero-copy"]["valid"], agrees)
                self.assertEqual("--ignore" in " ".join(document["notes"]), not agrees)

    def test_a_pattern_that_leaves_no_result_is_no_all_clear(self):
        for options, is_compared in ((("--match", "^sum"), True), (("--match", "^total"), False),
                                     (("--ignore", "."), False)):
            with self.subTest(options):
                document = emulated("noisy", "--as", "zero-copy", *options,
                                    RESULT=support.scratch(self) / "result")
                self.assertEqual(document["results_compared"], is_compared)
                warning = f"The results were NOT checked: {options[0]} leaves no line"
                self.assertEqual(document["summary"].startswith(warning), not is_compared)

    def test_an_earlier_file_is_no_result(self):
        result = support.scratch(self) / "result"
        result.write_text("65536\n")
        document = emulated("noisy", "--as", "zero-copy", "--result", result, status=1)
        self.assertEqual((valid(document), document["summary"]), ([], "No run is valid."))

    def test_what_cannot_be_replaced_is_named(self):
        done = run(UMX, "try", "--emulate", "--", PROGRAM, "pitched")
        self.assertEqual(done.returncode, 3)
        self.assertIn("memory from hipMallocPitch cannot be replaced", done.stderr)

    def test_a_pattern_that_matches_nothing_lists_the_sites(self):
        done = run(UMX, "try", "--emulate", "--site", site("reused"), "--site", "other.hip", "--",
                   PROGRAM, "two_arrays")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, f"'other.hip' matches no allocation.*{site('wrapper')}")


if __name__ == "__main__":
    support.main()
