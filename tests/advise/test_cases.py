"""`umx advise --trace` on traces of the programs in cases.hip."""

import json
import shlex

import support
from asking import WithFiles, advice, ask, strategy, term
from support import SOURCE, TEST_BIN, UMX, run

PROGRAM = TEST_BIN / "advised-cases"
MIB = 2**20


def line_of(name):
    lines = (SOURCE / "tests/advise/cases.hip").read_text().splitlines()
    return next(f"cases.hip:{number}" for number, line in enumerate(lines, 1)
                if line.endswith(f"// site: {name}"))


def site(document, name):
    found, = (entry for entry in document["sites"] if entry.get("name") == line_of(name))
    return found


class Cases(WithFiles):
    def advised(self, scenario, *options, xnack=0, tracer=("trace", "--emulate")):
        self.file = self.folder / "trace.json"
        done = run(UMX, *tracer, *options, "-o", self.file, "--", PROGRAM, scenario,
                   HSA_XNACK=xnack)
        self.assertEqual(done.returncode, 0, done.stderr)
        return advice("--trace", self.file)

    def checked(self, document):
        """The runs of the one command that the advice gives, by their strategy."""
        command, = document["summary"]["commands"]
        mode, _, _, *words = shlex.split(command)
        done = run(UMX, "try", "--json", "--samples", 1, *words, **dict([mode.split("=")]))
        return {entry["strategy"]: entry for entry in json.loads(done.stdout)["runs"]}

    def traced_seconds(self):
        trace = json.loads(self.file.read_text())
        return sum(work["modelled_seconds"] for work in trace["kernels"] + trace["transfers"])

    def test_a_table_that_is_read_again_and_again(self):
        document = self.advised("reuse")
        table = site(document, "table")
        runs = self.checked(document)
        self.assertAlmostEqual(table["workload"]["read_bytes"] / MIB, 64, delta=1)
        self.assertAlmostEqual(table["seconds"] / runs["as-is"]["seconds"], 1, delta=0.15)
        self.assertGreater(runs[table["try_as"]]["speed_up"], 4)
        self.assertEqual(site(document, "untouched")["verdict"], "skipped")

    def test_a_trace_from_hardware_gives_a_range_that_holds_the_truth(self):
        truth = site(self.advised("reuse"), "table")["seconds"]
        table = site(self.advised("reuse", tracer=("emulate", "--", UMX, "trace")), "table")
        self.assertTrue(table["keep"] or table["range"]["least_saved"] >= 0)
        self.assertTrue(table["range"]["least_seconds"] < truth < table["range"]["most_seconds"])
        self.assertIn("--emulate", table["range"]["settle"][0])

    def test_turns_of_the_cpu_that_come_late(self):
        self.assertEqual(site(self.advised("late"), "late")["workload"]["steps"], 31)
        unseen = site(self.advised("too_late_to_see"), "late")
        self.assertNotIn("prefetch", unseen["best"] + unseen.get("try_as", ""))
        self.assertIn("--steps", " ".join(unseen["range"]["settle"]))

    def test_tiles_add_up_to_the_block(self):
        field = site(self.advised("tiles", xnack=1), "tiles")
        self.assertGreater(field["workload"]["fraction"], 0.85)
        self.assertNotIn(field.get("try_as"), ("managed", "system"))

    def test_a_kernel_that_is_bound_by_latency_keeps_its_device_memory(self):
        data = site(self.advised("latency"), "latency")
        self.assertTrue(data["keep"] or data["best"].startswith("copy"), data["best"])

    def test_a_halo_is_priced_at_its_own_size(self):
        field = site(self.advised("halo"), "field")
        back = term(strategy(field, field["current"]), "to the host")
        self.assertEqual((back["count"], back["bytes"], field["verdict"]), (20, 4096, "keep"))

    def test_the_host_end_of_a_copy_gets_no_advice_though_it_faults(self):
        document = self.advised("halo", xnack=1)
        self.assertEqual([entry["name"] for entry in document["sites"] if "best" in entry],
                         [line_of("field")])
        field = site(document, "field")
        self.assertEqual(field["best"], "copy-pinned")
        self.assertLess(field["saved_seconds"], self.traced_seconds())
        self.assertGreater(self.checked(document)["zero-copy"]["speed_up"], 2)

    def test_arrays_that_share_a_kernel_share_its_time(self):
        document = self.advised("in_and_out")
        self.assertLess(document["summary"]["saved_seconds"], self.traced_seconds())
        self.assertEqual([(site(document, name)["best"], site(document, name).get("try_as"))
                          for name in ("input", "output")], [("copy-pinned", None)] * 2)

    def test_a_port_that_kept_its_copies_is_tried_in_device_memory(self):
        document = self.advised("ported")
        self.assertEqual(site(document, "changes")["verdict"], "unsure")
        self.assertGreater(self.checked(document)["device"]["speed_up"], 1.2)

    def test_one_command_makes_all_the_changes(self):
        document = self.advised("ported", xnack=1)
        command, = document["summary"]["commands"]
        if support.hip_release() < (6, 0):  # Later, the CPU makes the copies, and none faults.
            self.assertIn(f"{line_of('ported')}=device", command)
            self.assertIn(f"{line_of('host')}=zero-copy", command)
        self.assertIn(line_of("changes"), command)
        self.assertGreater(max(entry["speed_up"] for entry in self.checked(document).values()), 4)

    def test_atomics_on_a_small_coarse_block_need_no_move(self):
        self.assertEqual(site(self.advised("unset"), "total")["verdict"], "keep")
        self.assertEqual(site(self.advised("unset", xnack=1), "total")["best"], "zero-copy-coarse")

    def test_grain_is_that_at_the_time_of_use(self):
        for tracer in ("trace", "--emulate"), ("emulate", "--", UMX, "trace"):
            total = site(self.advised("unset", tracer=tracer), "total")
            self.assertEqual(total["kind"], "managed-coarse")
            self.assertTrue(strategy(total, total["current"])["valid"])

    def test_arrays_from_one_wrapper_get_their_own_advice(self):
        for xnack, changed, kept in (0, "large", "small"), (1, "small", None):
            with self.subTest(xnack=xnack):
                document = self.advised("wrapper", xnack=xnack)
                self.assertEqual([site(document, name)["workload"]["steps"]
                                  for name in ("large", "small")], [1, 20])
                self.assertEqual(document["summary"]["changes"][0]["name"], line_of(changed))
                self.assertEqual(site(document, "small")["keep"], bool(kept))

    def test_try_picks_each_array_by_its_name(self):
        sites = self.advised("nested")["sites"]
        self.assertEqual([entry["bytes"] // 2048 for entry in sites], [4, 8, 16, 32, 1, 2])
        for entry in sites[1], sites[2], sites[5]:
            done = run(UMX, "try", "--emulate", "--json", "--site", entry["name"], "--as", "device",
                       "--", PROGRAM, "nested")
            picked, = json.loads(done.stdout)["sites"]
            self.assertEqual((picked["blocks"], picked["bytes"]), (1, entry["bytes"]))

    def test_evictions_are_no_turns_of_the_cpu(self):
        document = self.advised("evict", "--device-memory", "32MiB", xnack=1)
        evicted = site(document, "evicted")
        self.assertEqual(evicted["workload"]["steps"], 1)
        self.assertEqual(term(strategy(evicted, "system"), "eviction")["count"], 4)
        self.assertEqual(strategy(evicted, "copy-pinned")["cause"], "does-not-fit")
        self.assertGreater(self.checked(document)[evicted["best"]]["speed_up"], 2)

    def test_only_blocks_that_come_and_go_need_a_pool(self):
        document = self.advised("in_a_loop")
        pool = site(document, "scratch")["pool"]
        self.assertEqual([entry["name"] for entry in document["sites"] if "pool" in entry],
                         [line_of("scratch")])
        self.assertEqual((pool["allocations"], pool["no_figure_for"], "seconds" in pool),
                         (40, ["allocate", "first-touch", "free"], False))
        self.assertRegex(ask("--trace", self.file).stdout, r"(?s)hipMallocAsync.*null\s+stream")


if __name__ == "__main__":
    support.main()
