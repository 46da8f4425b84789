"""`umx advise --trace`, on traces written out here."""

import copy
import random
import re

import support
from asking import WithFiles, advice, ask, strategy, term

USE = {"launches": 32, "steps": 32, "passes": 1.0, "fraction": 1.0, "cpu": "readwrite",
       "gpu": "readwrite", "atomics": "none"}
COUNTED = {**USE, "waits": 31, "bytes_read": 32 * 2**24, "bytes_written": 32 * 2**24}
ON_HARDWARE = {"launches": 32, "steps": 32, "passes": 1.0, "cpu": "readwrite"}


def block(line, kind="managed", size=2**24, **more):
    return {"call": "hipMallocManaged", "kind": kind, "site": {"text": f"app.hip:{line}"},
            "bytes": size, **more}


def trace(*blocks, findings=()):
    return {"schema": "umx-trace", "version": 1, "basis": "modelled",
            "findings": list(findings),
            "machine": {"xnack": "on", "gpu": {"platform": "MI250X"}}, "allocations": list(blocks)}


class Trace(WithFiles):
    def sites(self, *blocks, options="", status=0, **more):
        file = self.save(trace(*blocks, **more))
        return advice(f"{options} --trace", file, status=status)["sites"]

    def test_a_site_gets_the_advice_that_its_options_would(self):
        site, = self.sites(block(11, use=COUNTED))
        typed = advice("--target mi250x --xnack on --size 16MiB --steps 32")
        self.assertEqual(site["strategies"], typed["strategies"])
        self.assertEqual((site["current"], site["assumed"]), ("managed", []))

    def test_a_sites_blocks_are_judged_by_all_their_needs(self):
        first, second = self.sites(
            block(11, use={**USE, "cpu": "write", "atomics": "int"}), block(12, use=USE),
            block(11, size=2**26, count=5, use={**USE, "cpu": "read", "atomics": "f32"}))
        work = first["workload"]
        self.assertEqual((first["blocks"], work["bytes"], work["cpu"], work["atomics"]),
                         (6, 2**26, "readwrite", ["int", "f32"]))
        self.assertFalse(strategy(first, "managed")["valid"])
        self.assertTrue(strategy(second, "managed")["valid"])

    def test_errors_in_the_trace_are_mentioned(self):
        for severity, is_said in [("error", True), ("warning", False)]:
            finding = {"id": "uninitialised-read", "severity": severity}
            file = self.save(trace(block(11, use=USE), findings=[finding]))
            self.assertEqual("has errors" in " ".join(advice("--trace", file)["notes"]), is_said)

    def test_a_librarys_own_blocks_get_short_names(self):
        def scratch(line):
            frames = "space.cpp:7", f"instance.cpp:{line}", "core.cpp:205", "app.hip:3"
            return block(0, use=USE, site={"text": "core.cpp:205",
                                           "stack": [{"text": text} for text in frames]})
        self.assertEqual([site["name"] for site in self.sites(scratch(20), scratch(22),
                                                              block(11, use=USE))],
                         ["instance.cpp:20 from core.cpp:205", "instance.cpp:22 from core.cpp:205",
                          "app.hip:11"])

    def of_one_kernel(self, *arguments, **more):
        return self.all_of_one_kernel(*arguments, **more)["summary"]

    def all_of_one_kernel(self, launches, seconds, *accesses, unpriced=0, xnack="on"):
        """Advice for managed blocks of 400 kB, which each launch reads or writes."""
        def use(gpu):
            moved = {"read": "bytes_read", "write": "bytes_written"}[gpu]
            return {**USE, "launches": launches, "steps": 1, "passes": launches, "waits": 0,
                    "gpu": gpu, "cpu": "read" if gpu == "write" else "write",
                    "bytes_read": 0, "bytes_written": 0, moved: launches * 400000}
        blocks = (block(line, size=400000, use=use(gpu)) for line, gpu in enumerate(accesses))
        kernels = [{"launches": launches, "modelled_seconds": seconds, "unpriced": unpriced}]
        whole = {**trace(*blocks), "kernels": kernels}
        whole["machine"]["xnack"] = xnack
        return advice("--trace", self.save(whole))

    def test_a_small_gain_is_not_sure_in_kernels_that_latency_bounds(self):
        for unpriced, words in (0, "Change 1"), (4, "cannot tell"):
            summary = self.of_one_kernel(4, 400e-6, "read", unpriced=unpriced, xnack="off")
            self.assertIn(words, summary["text"])

    def test_launches_that_arrays_share_count_once(self):
        summary = self.of_one_kernel(6000, 0.02, "read", "read")
        self.assertEqual([change["strategy"] for change in summary["changes"]], ["copy-pinned"] * 2)
        self.assertAlmostEqual(summary["seconds"], 0.02, delta=0.002)

    def test_a_total_that_is_not_the_sum_of_the_sites_is_explained(self):
        document = self.all_of_one_kernel(6000, 0.02, "read", "read")
        note, = (note for note in document["notes"] if "add up to" in note)
        added, total, taken = (float(ms) / 1000 for ms in re.findall(r"([\d.]+) ms", note))
        self.assertAlmostEqual(added, sum(site["seconds"] for site in document["sites"]), places=3)
        self.assertAlmostEqual(total, document["summary"]["seconds"], places=3)
        self.assertAlmostEqual(added - taken, total, places=3)
        alone = self.all_of_one_kernel(6000, 0.02, "read")
        self.assertNotIn("add up to", " ".join(alone["notes"]))

    def test_no_command_leaves_a_shared_fault_in_place(self):
        accesses = ["read"] * 4 + ["write"] * 2
        self.assertEqual(len(self.of_one_kernel(20, 0.015, *accesses)["commands"]), 1)
        shared = self.of_one_kernel(20, 0.0022, *accesses)
        self.assertEqual((len(shared["changes"]), shared["commands"]), (5, []))

    def test_sizes_have_the_units_of_the_trace(self):
        file = self.save(trace(block(11, size=400000, use=COUNTED)))
        screen = ask("--all --trace", file).stdout
        self.assertIn("391 KiB", screen)
        self.assertNotRegex(screen, r"\d [kMG]B\b")

    def test_a_command_for_an_mi300_says_what_it_needs(self):
        file = self.save(trace(block(11, use=COUNTED)))
        self.assertNotIn("commands_need", advice("--trace", file)["summary"])
        screen = " ".join(ask("--target mi300a --trace", file).stdout.split())
        self.assertRegex(screen, r"umx try .* This needs ROCm 6 .* --offload-arch=gfx942")

    def test_pinning_that_no_command_can_check_is_said(self):
        copies = {"count": 1, "bytes": 80000, "pageable_bytes": 80000, "whole": 1}
        use = {**USE, "steps": 1, "passes": 32, "waits": 0, "cpu": "write", "copies_in": copies,
               "bytes_read": 32 * 80000, "bytes_written": 32 * 80000}
        device = block(11, kind="device", size=80000, use=use)
        unnamed = {"kind": "system", "bytes": 4096, "faults": 1, "bytes_to_device": 0}
        named = block(9, kind="system", size=80000, faults=1, bytes_copied_out=80000)
        for host, is_said in (unnamed, True), (named, False):
            notes = advice("--trace", self.save(trace(device, host)))["notes"]
            self.assertEqual("no umx try command" in " ".join(notes), is_said)

    def test_what_is_absent_is_assumed_aloud(self):
        bare, faulted, unused = self.sites(block(1, use={"launches": 8}), block(2, faults=3),
                                           block(3))
        self.assertEqual((len(bare["assumed"]), bare["workload"]["passes"]), (6, 8))
        self.assertIn("--atomics none", faulted["assumed"][-1])
        self.assertIn("no kernel", unused["skipped"])

    def test_the_method_tells_a_cas_loop_from_a_hardware_add(self):
        sites = self.sites(*(block(line, use={**USE, "atomics": "f32", "method": method})
                             for line, method in enumerate(("cas", "hardware"))))
        self.assertEqual([(site["workload"]["atomics"], strategy(site, "managed")["valid"])
                          for site in sites], [(["int-add"], True), (["f32"], False)])

    def test_a_finding_shows_the_atomics_of_its_own_block(self):
        finding = {"id": "fp-atomic-on-fine-grain", "allocation": 2}
        sites = self.sites(block(1, id=1, use=ON_HARDWARE), block(2, id=2, use=ON_HARDWARE),
                           findings=[finding])
        self.assertEqual([strategy(site, "managed")["valid"] for site in sites], [True, False])
        self.assertIn("the trace warns", " ".join(sites[1]["assumed"]))

    def test_unseen_atomics_stay_as_safe_as_they_are(self):
        for kind, options, name, valid in [
            ("managed-coarse", "", "zero-copy", False), ("device", "", "managed", False),
            ("managed", "", "zero-copy", True), ("managed", "--target mi210", "zero-copy", False),
            ("pinned", "--target mi210", "zero-copy", True),
            ("device", "--target mi300a", "managed", True),
            ("device", "--atomics none", "managed", True), ("device", "--shared", "managed", True),
        ]:
            site, = self.sites(block(1, kind, use=ON_HARDWARE), options=options)
            self.assertEqual(strategy(site, name)["valid"], valid, (kind, options))
            self.assertNotIn("-munsafe-fp-atomics", site["strategies"][0]["compiler_flags"])

    def test_stated_steps_share_out_the_kernels_only_if_the_trace_shows_none(self):
        sites = self.sites(block(1, use={"launches": 32}), block(2, use={**USE, "passes": 2}),
                           options="--steps 8")
        self.assertEqual([site["workload"]["passes"] for site in sites], [4, 2])

    def test_the_present_strategy_is_recognised(self):
        copied = block(1, "device", bytes_copied_in=2**24, use=USE)
        for blocks, current in [
            ([copied], "copy-pageable"),
            ([copied, block(2, "pinned", bytes_copied_out=2**24)], "copy-pinned"),
            ([copied, block(2, "pinned", bytes_copied_out=8)], "copy-pageable"),
            ([block(1, "managed-coarse", bytes_to_device=9, use=USE)], "managed-prefetch-coarse"),
            ([block(1, "device-fine", use={**USE, "cpu": "none", "atomics": "f32"})], None),
        ]:
            self.assertEqual(self.sites(*blocks)[0].get("current"), current)

    def test_the_screen_starts_with_the_most_to_gain_and_asks_for_no_idle_change(self):
        file = self.save(trace(block(1, "pinned-coarse", use=COUNTED), block(2, use=COUNTED),
                               block(3, size=2**30, use=USE),
                               block(4, size=8, use={**USE, "atomics": "f64"})))
        self.assertEqual([site["keep"] for site in advice("--trace", file)["sites"]],
                         [True, False, False, False])
        screen = ask("--trace", file).stdout
        self.assertEqual(re.findall(r"^  app.hip:(\d)", screen, re.M), ["4", "3", "2", "1"])
        self.assertEqual(screen.count("app.hip:1"), 1)

    def test_every_site_and_variable_is_named(self):
        blocks = [block(1, variable=f"variable_{number}_", use=USE) for number in range(50)]
        recipe = ask("--trace", self.save(trace(*blocks))).stdout.split("== For")[1]
        self.assertEqual(len(set(re.findall(r"variable_\d+_", recipe))), 50)

    def test_copies_stand_for_the_cpus_use_of_device_memory(self):
        site, = self.sites(block(1, "device", bytes_copied_in=10 * 2**24, bytes_copied_out=2**24,
                                 use={"launches": 30, "steps": 1, "passes": 30, "cpu": "none"}))
        work = site["workload"]
        self.assertEqual((work["cpu"], work["steps"], work["passes"], site["best"]),
                         ("write", 10, 3, "copy-pinned"))

    def test_options_override_the_trace(self):
        system = {"kind": "system", "bytes": 2**24, "use": USE}
        sites = self.sites(block(1, use=USE), system,
                           options="--target mi300a --xnack off --size 1GB --keep-allocator")
        self.assertEqual([(site["workload"]["bytes"], site["best"]) for site in sites],
                         [(10**9, "device"), (10**9, "registered")])
        site, = self.sites(block(1, use=USE), options="--shared --atomics f64", status=1)
        self.assertTrue(site["conflict"]["conflicting"])

    def test_the_screen_says_what_is_wrong_now(self):
        file = self.save(trace(block("1\x1b[2J", use={**USE, "atomics": "f64"}),
                               block(2, use=COUNTED), block(3)))
        screen = ask("--trace", file).stdout
        for words in "managed, which is not valid", "times the best", "app.hip:3", "hipHostMalloc(":
            self.assertIn(words, screen)
        self.assertNotIn("\x1b", screen)
        self.assertEqual(ask("--all --trace", file).stdout.count("Valid, fastest first"), 2)

    def test_the_answer_comes_first_and_adds_up(self):
        file = self.save({**trace(block(1, use=COUNTED), block(2, use=COUNTED, count=3),
                                  block(3, "pinned", use=COUNTED)),
                          "program": {"command": ["./app", "-n", "two words"]}})
        document = advice("--trace", file)
        summary, (one, three, kept) = document["summary"], document["sites"]
        self.assertAlmostEqual(three["saved_seconds"] / one["saved_seconds"], 3, places=3)
        self.assertAlmostEqual(summary["saved_seconds"] / one["saved_seconds"], 4, places=3)
        self.assertEqual([change["name"] for change in summary["changes"]],
                         ["app.hip:2", "app.hip:1"])
        self.assertEqual(summary["commands"], [
            "HSA_XNACK=1 umx try --site app.hip:2 --site app.hip:1 --as zero-copy -- "
            "./app -n 'two words'"])
        self.assertEqual(kept["verdict"], "keep")
        self.assertTrue(ask("--trace", file).stdout.startswith("Change 2 call sites. In all"))

    def test_without_a_time_for_the_present_strategy_no_change_is_advised(self):
        slow, wrong = self.sites(block(1, use=COUNTED), block(2, use={**COUNTED, "atomics": "f64"}),
                                 options="--target mi210")
        self.assertEqual([(site["verdict"], site["keep"]) for site in (slow, wrong)],
                         [("unpriced", True), ("fix", False)])

    def test_a_guessed_penalty_does_not_make_the_present_strategy_lose(self):
        site, = self.sites(block(1, "pinned", use={**COUNTED, "atomics": "int"}))
        self.assertEqual(site["verdict"], "unsure")
        self.assertLess(site["range"]["least_saved"], 0)
        self.assertIn("Atomics", site["range"]["settle"][0])

    def test_a_change_has_to_hold_over_all_that_hardware_leaves_open(self):
        for waits, options, verdict in [(0, "", "change"), (99, "", "unsure"),
                                        (99, "--steps 1", "change")]:
            site, = self.sites(block(1, use={"launches": 100, "waits": waits}),
                               options=f"--xnack off {options}")
            self.assertEqual((site["verdict"], site["range"]["least_saved"] > 0),
                             (verdict, verdict == "change"))

    def test_an_old_traces_totals_still_show_a_halo(self):
        site, = self.sites(block(1, "device", bytes_copied_in=2**24, bytes_copied_out=32 * 4096,
                                 use={**USE, "cpu": "read"}), options="--xnack off")
        back = term(strategy(site, site["current"]), "to the host")
        self.assertEqual((back["count"], back["bytes"], site["verdict"]), (32, 4096, "keep"))

    def test_scale_grows_arrays_and_their_halos_but_no_scalar(self):
        def copied(part):
            return {**COUNTED, "copies_out": {"count": 32, "bytes": 32 * part, "whole": 0}}
        halo, probed, scalar = self.sites(
            block(1, "device", use=copied(8192)), block(2, "device", use=copied(8)),
            block(3, size=8, use=USE), options="--scale 64")
        self.assertEqual([site["workload"]["bytes"] for site in (halo, probed, scalar)],
                         [2**30, 2**30, 8])
        self.assertEqual(halo["workload"]["read_bytes"], 2**30)
        self.assertEqual([term(strategy(site, "copy-pinned"), "to the host")["bytes"]
                          for site in (halo, probed)], [64 * 8192, 8])

    def test_arrays_that_fit_only_one_by_one_get_a_note(self):
        file = self.save(trace(*(block(line, "device", use={"launches": 1}) for line in (1, 2))))
        for scale, noted in (1000, False), (3000, True):
            notes = advice(f"--scale {scale} --trace", file)["notes"]
            self.assertEqual("Together" in " ".join(notes), noted)

    def test_a_scale_needs_a_trace_and_a_factor(self):
        file = self.save(trace())
        for options in "--scale 0", "--scale nan", "--scale big", "--scale 2 --size 1M":
            self.assert_refused(ask(f"{options} --trace", file), "--scale")
        self.assert_refused(ask("--target mi250x --size 1M --scale 2"), "--trace")

    def test_ranks_run_side_by_side(self):
        alone, = self.sites(block(1, use=COUNTED))
        self.save(trace(block(1, use=COUNTED), block(2, use=COUNTED)), "1.json")
        self.save({"schema": "umx-survey", "version": 1}, "survey.json")
        document = advice("--trace", self.folder)
        self.assertEqual([site["blocks"] for site in document["sites"]], [2, 1])
        self.assertEqual((document["trace"]["files"], document["sites"][0]["seconds"]),
                         (2, alone["seconds"]))
        self.assert_refused(ask("--trace", self.folder, "-o", self.folder / "1.json"), "overwrite")

    def test_a_folder_has_to_hold_one_run(self):
        self.assert_refused(ask("--trace", self.folder), "no trace in it")
        self.save(trace(), "0.json")
        other = {**trace(), "machine": {"xnack": "off", "gpu": {"platform": "MI250X"}}}
        for content, words in (other, "one run"), (b"{", "line 1"):
            file = self.save(content, "1.json")
            self.assert_refused(ask("--trace", self.folder), file, words)

    def test_a_pool_is_priced_by_a_survey_or_a_published_figure(self):
        def loop(call):
            return [block(1, "device", 2**30, call=call, use=COUNTED, born=2 * turn + 1,
                          died=2 * turn + 2) for turn in range(11)]
        rows = [{"probe": "allocation", "case": case, "kind": "device", "bytes": 2**30,
                 "seconds": seconds, "status": "ok", "xnack": True}
                for case, seconds in (("allocate", 0.01), ("first-touch", 0.02), ("free", 0.04))]
        gpu = {"platform": "mi250x", "target": "gfx90a:xnack+"}
        survey = self.save({"schema": "umx-survey", "version": 1, "results": rows,
                            "machine": {"emulated": False, "gpu": gpu}}, "survey.json")
        file = self.save(trace(*loop("hipMalloc")))
        pool = advice("--profile", survey, "--trace", file)["sites"][0]["pool"]
        writing = 2**30 / 1336.35e9  # A block from a pool has to be written too.
        self.assertEqual(pool["allocations"], 11)
        self.assertAlmostEqual(pool["seconds"], 10 * (0.07 - writing), places=3)
        self.assertEqual({entry["basis"] for entry in pool["terms"]}, {"measured"})
        document = advice("--target mi300a --trace", file)
        self.assertIn("adds 370 ms for allocating in a loop", " ".join(document["notes"]))
        pool = document["sites"][0]["pool"]
        self.assertEqual((pool["seconds"], pool["no_figure_for"]), (0.37, ["first-touch", "free"]))
        self.assertNotIn("pool", self.sites(*loop("hipMallocAsync"))[0])

    def test_damage_is_placed(self):
        for content, place in [
            (b'{"schema": "umx-trace",\n "version": ', "line 2"),
            ({**trace(), "version": 2}, "newer"), (trace(block(1), 7), "allocations[1]"),
            (trace(block(1, size="big")), "allocations[0].bytes"),
            (trace(block(1, kind="quantum")), "allocations[0].kind"),
            (trace(block(1, use={"steps": -1})), "allocations[0].use.steps"),
            (trace(block(1, use={"cpu": "rw"})), "allocations[0].use.cpu"),
            (trace(block(1, use={"copies_in": {"count": "x"}})), "use.copies_in.count"),
            ({**trace(), "machine": {}}, "--target"),
            (trace(*map(block, range(10001))), "limit of 10000"),
        ]:
            with self.subTest(place):
                file = self.save(content)
                self.assert_refused(ask("--trace", file), file, place)

    def test_random_values_give_advice_or_an_error(self):
        chance = random.Random(7)
        values = [None, 0, 0.5, -1, 1e18, 1e300, 1e-300, "", "none", "x" * 999, [], {}, True]
        for _ in range(100):
            entry = block(1, chance.choice(["device", "managed"]), use=copy.copy(COUNTED), count=1,
                          bytes_copied_in=2**24)
            for _ in range(2):
                holder = chance.choice([entry, entry["use"] if entry["use"] == COUNTED else entry])
                holder[chance.choice(sorted(holder))] = chance.choice(values)
            done = ask("--all --trace", self.save(trace(entry)))
            self.assertIn(done.returncode, (0, 1, 2), entry)
            self.assertNotRegex(done.stdout, r"\b(nan|inf|null)\b", entry)


if __name__ == "__main__":
    support.main()
