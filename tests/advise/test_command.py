"""`umx advise` for one buffer: its options, its document and its screen."""

import itertools
import json
import re

import support
from asking import WithFiles, advice, ask, strategy, term

LUMI = "--target mi250x --size 64MB --steps 100 --cpu write --gpu readwrite"


class Command(WithFiles):
    def test_the_terms_add_up_and_have_a_basis(self):
        document = advice(LUMI, "--xnack", "on")
        self.assertEqual((document["schema"], document["best"]), ("umx-advice", "copy-pinned"))
        for entry in document["strategies"]:
            total = sum(found["count"] * found["seconds_each"] for found in entry["terms"])
            self.assertAlmostEqual(total / entry["seconds"], 1, places=4)
            self.assertEqual(entry["basis"], "modelled")
            for found in entry["terms"]:
                self.assertTrue(found["source"])
                self.assertEqual(found["basis"],
                                 "modelled" if "assumption" in found else "documented")

    def test_sizes_are_read_as_people_write_them(self):
        for text, size in ("64MB", 64 * 10**6), ("1.5GiB", 3 << 29), ("1e9", 10**9), ("1", 1):
            self.assertEqual(advice("--target MI250X --size", text)["workload"]["bytes"], size)

    def test_the_pageable_cliff_needs_xnack(self):
        def rate(mode):
            copy = term(strategy(advice(LUMI, "--xnack", mode), "copy-pageable"), "to the device")
            return copy["bytes"] / copy["seconds_each"] / 1e9
        self.assertAlmostEqual(rate("on"), 3.6, delta=0.1)
        self.assertAlmostEqual(rate("off"), 23.5, delta=0.5)

    def test_a_guess_never_puts_the_cpu_on_device_memory(self):
        for size, mode, cpu in itertools.product(("8", "4KiB", "1MiB"), ("on", "off"),
                                                 ("read", "write", "readwrite")):
            options = f"--target mi250x --size {size} --xnack {mode} --cpu {cpu} --atomics f64"
            self.assertIn(advice(options, "--steps", 7)["best"],
                          ["copy-pinned", "zero-copy-coarse", "managed-coarse"] +
                          ["copy-pageable"] * (mode == "off"), options)

    def test_a_return_costs_a_prefetch_back(self):
        document = advice("--target mi250x --xnack on --size 1GiB --steps 5")
        for name, what in ("managed", "return"), ("managed-prefetch", "prefetch to the host"):
            back = term(strategy(document, name), what)
            self.assertEqual(back["count"], 5)
            self.assertAlmostEqual(2**30 / back["seconds_each"] / 1e9, 7.582, places=3)

    def test_a_buffer_past_the_gpus_memory_moves_for_every_pass(self):
        options = "--target mi250x --xnack on --size 8GiB --cpu none --steps 3 --passes 2"
        for memory, trips in ("16GiB", 1), ("4GiB", 6):
            managed = strategy(advice(options, "--device-memory", memory), "managed")
            self.assertEqual(term(managed, "faults")["count"], trips)

    def test_nothing_moves_on_an_mi300a(self):
        document = advice("--target mi300a --xnack on --size 1GiB --steps 5")
        for name in "managed", "managed-prefetch", "system":
            touch, = [found for found in strategy(document, name)["terms"]
                      if found["part"] == "moves"]
            self.assertEqual((touch["what"], touch["count"]),
                             ("faults at the GPU's first touch", 1))
            self.assertAlmostEqual(touch["seconds"], 17e-6 + 2**18 / 1.1e6, places=4)

    def test_calls_that_buy_nothing_are_not_offered(self):
        grain = {"zero-copy-coarse": "zero-copy", "managed-coarse": "managed",
                 "system-coarse": "system"}
        for target, idle in [
            ("mi250x", {}), ("mi300x", {**grain, "managed-prefetch-coarse": "managed-prefetch"}),
            ("mi300a", {**grain, "managed-prefetch": "managed",
                        "managed-prefetch-coarse": "managed"}),
        ]:
            options = f"--xnack on --size 1GiB --target {target}"
            self.assertEqual({entry["name"]: entry["same_as"] for entry
                              in advice(options)["strategies"] if "same_as" in entry}, idle)
            offered = re.findall(r"^  ([a-z-]+) .* m?s ", ask(options).stdout, re.M)
            self.assertEqual(("managed" in offered, set(offered) & set(idle)), (True, set()))

    def test_an_mi300x_owns_up_to_the_figures_that_it_borrows(self):
        document = advice("--target mi300x --xnack on --size 1GiB --passes 20")
        copy = term(strategy(document, "copy-pinned"), "to the device")
        self.assertEqual(document["best"], "copy-pinned")
        self.assertAlmostEqual(2**30 / copy["seconds"] / 57.3e9, 1, places=2)
        self.assertIn("MI250X", term(strategy(document, "managed"), "faults")["assumption"])

    def test_a_small_copy_on_an_mi300a_has_latency_both_ways(self):
        copies = strategy(advice("--target mi300a --size 1KiB"), "copy-pinned")
        for way in "to the device", "to the host":
            self.assertAlmostEqual(term(copies, way)["seconds_each"] * 0.1298e9, 1024, places=1)

    def test_a_penalty_is_not_shown_as_a_prediction(self):
        screen = ask(LUMI).stdout
        self.assertEqual(re.findall(r"^  ([a-z-]+) \*", screen, re.M), ["device"])
        self.assertIn("* Not a prediction", screen)
        self.assertNotIn("*", ask(LUMI, "--cpu", "none").stdout.split("Calls")[0])

    def test_what_a_strategy_takes_for_granted_is_said(self):
        for options, name, words in [
            ("--target mi250x --size 1GB --cpu none --gpu read", "device", "initialise"),
            ("--target mi210 --size 900TB", "zero-copy", "host has to hold"),
            ("--target mi210 --size 1GB --atomics int", "managed-prefetch", "silently lost"),
            ("--target mi300a --size 1GB", "copy-pinned", "HSA_ENABLE_SDMA=0"),
            ("--target mi300a --size 100GiB", "device", "three quarters"),
        ]:
            self.assertIn(words, " ".join(strategy(advice(options), name)["caveats"]))

    def test_an_mi300x_loses_the_cpus_updates_to_shared_fp_atomics(self):
        options = "--size 64MB --shared --atomics f64 --target"
        self.assertTrue(advice(options, "mi300x", status=1)["conflict"]["conflicting"])
        self.assertEqual(advice(options, "mi300x", "--xnack", "on")["best"], "managed")
        for more in ["mi300a"], ["mi300x", "--cpu", "read"]:
            self.assertTrue(strategy(advice(options, *more), "zero-copy")["valid"])

    def test_a_target_with_no_figures_has_no_times(self):
        for target in "mi100", "mi210", "rdna3":
            document = advice("--size 1GiB --target", target)
            self.assertFalse([entry for entry in document["strategies"] if "seconds" in entry])
            self.assertTrue(strategy(document, document["best"])["calls"]["allocate"])

    def test_rdna_has_no_xnack(self):
        document = advice("--target rdna3 --xnack on --size 1GiB")
        self.assertEqual(document["target"]["xnack"], "unsupported")
        self.assertIn("no XNACK", document["notes"][0])
        self.assertEqual(document["strategies"][0]["environment"], [])

    def test_sharing_needs_one_fine_grained_block(self):
        document = advice(LUMI, "--xnack", "on", "--shared")
        self.assertEqual({entry["name"] for entry in document["strategies"] if entry["valid"]},
                         {"zero-copy", "registered", "managed", "managed-prefetch", "system"})
        self.assertEqual(strategy(document, "copy-pinned")["cause"], "stale-data")

    def test_conflicts_are_named_with_their_ways_out(self):
        conflict = advice(LUMI, "--shared", "--atomics", "f64", status=1)["conflict"]
        self.assertTrue(conflict["conflicting"])
        self.assertEqual(len(conflict["ways_out"]), 2)
        self.assertIn("Conflicting needs", ask(LUMI, "--shared", "--atomics", "f64").stdout)
        self.assertFalse(advice("--target mi300a --size 1TB", status=1)["conflict"]["conflicting"])

    def test_the_other_mode_is_mentioned_if_it_helps(self):
        document = advice("--target mi250x --size 100GB --keep-allocator --atomics f32", status=1)
        self.assertEqual(document["notes"], ["With XNACK on, system-coarse would be valid."])

    def test_the_screen_has_the_answer_the_sum_and_the_calls(self):
        file = self.folder / "advice.json"
        screen = ask(LUMI, "--atomics", "f64", "-o", file).stdout
        best = json.loads(file.read_text())["strategies"][0]
        for words in ["Use copy-pinned", "64 MB", "fatal fault", "documented (2)", best["confirm"],
                      "-munsafe-fp-atomics", "HSA_XNACK=0", *sum(best["calls"].values(), [])]:
            self.assertIn(words, screen)
        self.assertIn("hipMemPrefetchAsync", ask(LUMI, "--strategy", "managed-prefetch").stdout)
        self.assertIn("system is rejected", ask(LUMI, "--strategy", "system").stdout)
        self.assertEqual(ask(LUMI, "--all", "--xnack", "on").stdout.count("\nHow "), 13)

    def test_mistakes_are_named(self):
        for options, words in [
            ("--size 1", "--target"), ("--target mi250x", "--size"),
            ("--target mi25o --size 1", "mi250x"), (f"{LUMI} --size 0", "64MiB"),
            (f"{LUMI} --steps 1.5", "whole number"), (f"{LUMI} --steps nan", "whole number"),
            (f"{LUMI} --passes -1", "above 0"), (f"{LUMI} --fraction 25", "25%"),
            (f"{LUMI} --cpu rw", "readwrite"), (f"{LUMI} --strategy pinned", "copy-pinned"),
            (f"{LUMI} --cpu none --gpu none", "neither"), (f"{LUMI} --profile x", "conflict"),
            (f"{LUMI} --cpu none --shared", "conflicting"),
            (f"{LUMI} --gpu none --atomics int", "conflicting"),
        ]:
            with self.subTest(options):
                self.assert_refused(ask(options), words)


if __name__ == "__main__":
    support.main()
