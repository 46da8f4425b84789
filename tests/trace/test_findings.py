"""Each program gives exactly its findings: with the emulator as a witness, and without."""

import csv
import unittest

import support
from support import TEST_BIN, UMX, run
from tracing import findings, marked_site, trace

ATOMIC = "fp-atomic-on-fine-grain"
SLOW = "slow-fp-atomics"
PAGEABLE = "gpu-access-to-pageable"
FREED = "use-after-free"
WRONG = "wrong-free"
LINK = "managed-never-migrates"
THRASH = "page-thrashing"
VARIES = "with the release of ROCm"

# The scenario, HSA_XNACK, and the finding with --emulate and as on hardware. ? is `possible`.
ATOMICS = [
    ("interior", 0, ATOMIC, ATOMIC + "?"),
    ("interior", 1, ATOMIC, ATOMIC + "?"),
    ("in_struct", 0, ATOMIC, ATOMIC + "?"),
    ("through_buffer", 1, ATOMIC, None),
    ("within_advice", 0, None, None),
    ("past_advice", 0, ATOMIC, ATOMIC + "?"),
    ("advice_undone", 1, ATOMIC, ATOMIC + "?"),
    ("fine_device", 0, ATOMIC, ATOMIC + "?"),
    ("registered", 0, ATOMIC, ATOMIC + "?"),
    ("heap_neighbours", 1, ATOMIC, ATOMIC + "?"),
    ("noncoherent", 0, None, None),
    ("on_device", 0, None, None),
    ("on_variable", 0, None, None),
    ("integers", 0, None, None),
    ("in_lds", 0, None, None),
]
SCENARIOS = {
    "atomics": ATOMICS,
    "atomics-O0": [row for row in ATOMICS if row[0] in ("in_struct", "on_device", "integers")],
    "atomics-cas": [
        ("interior", 0, None, None),
        ("on_device", 0, SLOW, SLOW + "?"),
        ("on_variable", 0, SLOW, None),
        ("on_both_grains", 0, None, None),
        ("integer_swaps", 0, None, None),
        ("in_lds", 0, None, None),
    ],
    "variables": [
        ("by_name", 0, ATOMIC, ATOMIC + "?"),
        ("beside_an_input", 1, ATOMIC, ATOMIC + "?"),
        ("into_an_argument", 0, None, None),
    ],
    "lifetimes": [
        ("tidy", 0, None, None),
        ("tidy", 1, None, None),
        ("freed_before_first_launch", 0, None, None),
        ("freed_before_first_launch", 1, None, None),
        ("stale_but_unused", 0, None, None),
        ("address_mapped_again", 1, None, None),
        ("stream_ordered", 0, None, None),
        ("threads", 0, None, None),
        ("reset", 0, None, None),
        ("freed_at_exit", 0, None, None),
        ("leak", 0, "leak", "leak"),
        ("host_free_of_device", 0, WRONG, WRONG),
        ("hip_free_of_malloc", 1, WRONG, WRONG),
        ("hip_free_of_small_malloc", 0, WRONG, WRONG),
        ("hip_free_of_stack", 1, WRONG, WRONG),
        ("free_of_registered", 0, WRONG, WRONG),
        ("free_of_pinned", 0, WRONG, WRONG),
        ("hip_free_of_registered", 0, WRONG, WRONG),
        ("interior_free", 0, WRONG, WRONG),
        ("second_free", 0, WRONG, WRONG),
        ("freed_small_device", 0, FREED, FREED + "?"),
        ("freed_through_buffer", 0, FREED, None),
        ("freed_managed_in_struct", 0, FREED, FREED),
        ("freed_managed_in_struct", 1, FREED, FREED),
        ("freed_copy", 0, FREED, FREED),
        ("freed_advice", 0, FREED, FREED),
        ("freed_and_reserved", 0, FREED + "?", FREED + "?"),
        ("freed_on_cpu", 0, FREED, FREED),
        ("own_crash_handler", 0, None, None),
        ("freed_next_to_table", 0, FREED, FREED),
        ("pageable_after_copy", 0, PAGEABLE, VARIES),
        ("pageable_after_copy", 1, None, None),
        ("pageable_after_registration", 0, PAGEABLE, VARIES),
        ("registered_after_copy", 0, None, None),
        ("pageable_trimmed", 0, PAGEABLE, PAGEABLE),
        ("pageable_in_struct", 0, PAGEABLE, PAGEABLE),
        ("pageable_in_struct", 1, None, None),
        ("pageable_through_buffer", 0, PAGEABLE, PAGEABLE),
        ("pageable_stack", 0, PAGEABLE, PAGEABLE),
        ("overrun", 0, "gpu-fault", "gpu-fault"),
        ("null_pointer", 1, "gpu-fault", "gpu-fault"),
    ],
    "movement": [
        ("sweeps", 0, LINK, LINK + "?"),
        ("sweeps", 1, None, None),
        ("sweeps_through_buffer", 0, LINK, None),
        ("graph", 0, LINK, None),
        ("two_sweeps", 0, None, None),
        ("two_sweeps", 1, None, None),
        ("each_part_in_place", 0, None, None),
        ("small_rows_in_place", 0, None, None),
        ("prefetched", 0, None, None),
        ("counter", 0, None, None),
        ("pinned_sweeps", 0, None, None),
        ("kept_on_host", 0, None, None),
        ("kept_on_host", 1, None, None),
        ("ping_pong", 1, THRASH, THRASH),
        ("system_ping_pong", 1, THRASH, THRASH),
        ("prefetched_one_way", 0, THRASH, THRASH),
        ("prefetched_both_ways", 1, None, None),
        ("prefetched_in_stream", 1, None, None),
        ("each_part_once", 1, None, None),
        ("static_ping_pong", 1, THRASH, THRASH),
        ("static_copies", 1, None, None),
        ("small_copies", 0, None, None),
        ("small_copies", 1, None, None),
        ("large_copies", 0, None, None),
        ("large_copies", 1, None, None),
    ],
}


class Findings(unittest.TestCase):
    def check(self, program, scenario, xnack, expected, options):
        done, document = trace("traced-" + program, scenario, xnack=xnack, options=options)
        self.assertEqual(findings(document), [expected] if expected else [], done.stderr)
        if not expected:
            self.assertEqual(done.returncode, 0, done.stderr)
            return
        finding = document["findings"][0]
        self.assertTrue(finding["evidence"] and finding["fix"])
        if finding["id"] not in (WRONG, "leak") and "call_site" not in finding:
            self.assertRegex(finding["kernel"], r"^\w+\(.*\)$")
        site = marked_site(program, scenario)
        if site:
            self.assertEqual(finding["site"]["text"], site, done.stderr)
            by_id = {allocation["id"]: allocation for allocation in document["allocations"]}
            self.assertEqual(by_id[finding["allocation"]]["site"]["text"], site)

    def test_scenarios_with_the_emulator_as_witness(self):
        for program, rows in SCENARIOS.items():
            for scenario, xnack, expected, _ in rows:
                with self.subTest(program=program, scenario=scenario, xnack=xnack):
                    self.check(program, scenario, xnack, expected, ["--emulate"])

    def test_scenarios_as_on_hardware(self):
        for program, rows in SCENARIOS.items():
            for scenario, xnack, _, expected in (row for row in rows if row[3] != VARIES):
                with self.subTest(program=program, scenario=scenario, xnack=xnack):
                    self.check(program, scenario, xnack, expected, [])

    def test_the_flag_is_offered_only_for_a_loop_of_the_compilers(self):
        for scenario, offered in (("on_device", True), ("by_hand", False)):
            finding, = trace("traced-atomics-cas", scenario)[1]["findings"]
            self.assertEqual("-munsafe-fp-atomics" in finding["fix"], offered, finding["fix"])

    def test_a_free_that_the_runtime_accepts_is_a_warning(self):
        finding, = trace("traced-lifetimes", "hip_free_of_pinned")[1]["findings"]
        self.assertEqual((finding["id"], finding["severity"]), (WRONG, "warning"))

    def test_many_leaks_are_one_finding_after_the_suppressions(self):
        done, document = trace("traced-lifetimes", "many_leaks", SLURM_PROCID=3, SLURM_JOB_ID=1,
                               SLURM_STEP_ID=0)
        finding, = document["findings"]
        self.assertEqual((finding["count"], finding["bytes"], len(finding["folded"])),
                         (9, (1 << 20) + 8 * 4096, 9))
        self.assertRegex(finding["evidence"], r"from 2 lines .*: 1 MiB from .*, 32 KiB from")
        self.assertIn("umx trace, rank 3: ", done.stderr)
        options = ["--emulate", "--suppress", "leak:leak_from_stacks"]
        finding, = trace("traced-lifetimes", "many_leaks", options=options)[1]["findings"]
        self.assertEqual(finding["count"], 1)

    def test_a_fault_has_its_line_and_its_launch(self):
        finding, = trace("traced-lifetimes", "pageable_in_struct")[1]["findings"]
        side, = finding["sides"]
        lines = (support.SOURCE / "tests/trace/programs/lifetimes.hip").read_text().splitlines()
        self.assertIn("view.used[threadIdx.x] = 1", lines[side["kernel_site"]["line"] - 1])
        self.assertIn("fill_view<<<", lines[side["site"]["line"] - 1])
        self.assertEqual(side["access"], "write")

    def test_cases_keep_their_output_and_give_their_finding(self):
        with open(support.SOURCE / "tests/emu/programs/expected.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        for row in rows:
            with self.subTest(case=row["case"], flags=row["flags"], xnack=row["xnack"]):
                program = "emu-" + row["case"] + ("" if row["flags"] == "-" else "-unsafe")
                done, document = trace(program, xnack=row["xnack"])
                self.assertEqual(findings(document),
                                 [] if row["finding"] == "none" else [row["finding"]], done.stderr)
                if row["outcome"] != "fault":
                    self.assertEqual((done.returncode, done.stdout), (0, row["outcome"] + "\n"))
                    continue
                untraced = run(UMX, "emulate", "--", TEST_BIN / program, HSA_XNACK=row["xnack"])
                self.assertEqual((done.returncode, done.stdout),
                                 (untraced.returncode, untraced.stdout))


if __name__ == "__main__":
    support.main()
