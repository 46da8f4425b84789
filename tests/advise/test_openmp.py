"""What the adviser says of OpenMP programs: validity, the words, ranks, scaling and bad input."""

import copy
import json
import os
import random
from pathlib import Path

import support
from asking import WithFiles, advice, ask
from openmp.offloading import COPYING, ZERO_COPY, build, class_folder, line_of, trace
from support import UMX, run

SOURCE = Path(__file__).with_name("offload.c")
UNIFIED = {"HSA_XNACK": 1}
LOOP = ("maps", 2048, 4, 1, 2048, "none")


def way(answer, name):
    found, = (entry for entry in answer["ways"] if entry["name"] == name)
    return found


class OpenMP(WithFiles):
    @classmethod
    def setUpClass(cls):
        folder = class_folder(cls)
        flags = ("-g", "-Xclang", "-munsafe-fp-atomics")
        cls.plain = build(SOURCE, folder / "plain app", *flags)
        cls.unified = build(SOURCE, folder / "unified", "-DUNIFIED", *flags)
        cls.loop = trace(cls.plain, *LOOP, **COPYING)[1]

    def answer(self, document, options="", status=0):
        return advice(f"{options} --trace", self.save(document), status=status)["openmp"]

    def screen(self, document, options=""):
        return " ".join(ask(f"{options} --trace", self.save(document)).stdout.split())

    def test_an_unstable_profile_does_not_decide(self):
        gpu = {"platform": "mi250x", "target": "gfx90a:sramecc+:xnack-"}
        copies = [{"probe": "zero-copy", "status": "ok", "xnack": xnack, "kind": kind, "case": case,
                   "bytes": 2**21, "seconds": 1e-4, "uncertainty": 1000}
                  for xnack in (False, True) for kind in ("pinned", "system")
                  for case in ("copy-to-device", "copy-to-host")]
        for stable, verdict in ((True, "change"), (False, "unsure")):
            profile = self.save({"schema": "umx-survey", "version": 1,
                                 "machine": {"emulated": False, "gpu": gpu},
                                 "results": [dict(row, stable=stable) for row in copies]}, "p.json")
            self.assertEqual(self.answer(self.loop, f"--profile {profile}")["verdict"], verdict)

    def test_the_trace_counts_the_same_copies_in_both_modes(self):
        size = 2048 * 1024
        for document, mode in [(self.loop, "maps"),
                               (trace(self.plain, *LOOP, **ZERO_COPY)[1], "automatic")]:
            process, = document["openmp"]
            arrays = {array["variable"]: array for array in process["maps"]}
            self.assertEqual((process["mode"], process["most_mapped_bytes"]), (mode, 2 * size))
            for array in arrays.values():
                self.assertEqual((array["bytes"], array["times_mapped"]), (size, 4))
                self.assertEqual(array["copies_in"], {"count": 4, "bytes": 4 * size})
                self.assertEqual(array["needless_in"], {"count": 3, "bytes": 3 * size})
            self.assertNotIn("copies_out", arrays["from"])
            # Only zero-copy shows that the CPU does not read the field.
            self.assertEqual(arrays["to"]["doubtful_out" if mode == "maps" else "needless_out"],
                             {"count": 3, "bytes": 3 * size})

    def test_maps_in_a_loop(self):
        document = advice("--trace", self.save(self.loop))
        answer = document["openmp"]
        self.assertEqual((answer["verdict"], answer["current"], answer["best"]),
                         ("change", "maps", "target-data"))
        self.assertEqual((document["sites"], document["summary"]["text"]), ([], answer["text"]))
        self.assertLess(answer["least_saved"], answer["most_saved"])
        self.assertIn("OMPX_APU_MAPS=1", answer["settle"][0])
        screen = self.screen(self.loop)
        self.assertTrue(screen.startswith("Use maps that are kept by target data"), screen)
        line = line_of(SOURCE, r"tofrom : to \[0:all\]")
        self.assertIn(f"from ({line}), 2 MiB: Map it once with map(to:)", screen)
        self.assertNotRegex(screen, r"(?i)\bhip|umx try|__managed__")

    def test_the_commands_run_and_show_the_gain(self):
        answer = self.answer(trace(self.plain, "maps", 256, 1, 1, 256, "none", **ZERO_COPY)[1])
        self.assertEqual((answer["current"], answer["best"]), ("automatic", "maps"))
        seconds = []
        for command in answer["commands"]:
            done = run("sh", "-c", command.replace(" -- ", f" -o {self.folder}/again.json -- "),
                       PATH=f"{UMX.parent}:{os.environ['PATH']}", **support.offload_runtime())
            self.assertEqual(done.returncode, 0, done.stderr)
            again = json.loads((self.folder / "again.json").read_text())
            seconds.append(sum(entry["modelled_seconds"]
                               for entry in again["kernels"] + again["transfers"]))
        self.assertAlmostEqual((seconds[0] - seconds[1]) / answer["most_saved"], 1, delta=0.55)

    def test_each_target_has_its_own_settings(self):
        self.assertEqual(way(self.answer(self.loop), "automatic")["environment"],
                         "HSA_XNACK=1 OMPX_APU_MAPS=1")
        answer = self.answer(self.loop, "--target mi300a --xnack on")
        self.assertEqual(answer["current"], "automatic")
        self.assertEqual(way(answer, "automatic")["environment"], "HSA_XNACK=1")
        self.assertIn("--offload-arch=gfx942", self.screen(self.loop, "--target mi300a"))
        self.assertEqual(self.answer(self.loop, "--xnack on")["current"], "maps-xnack")
        for options in ("--target rdna3", "--xnack off", "--target gfx90a:xnack-"):
            self.assertEqual(way(self.answer(self.loop, options), "unified")["cause"], "fault")
        answer = self.answer(self.loop, "--target mi210")
        self.assertEqual(answer["best"], "target-data")
        self.assertNotIn("most_seconds", way(answer, "automatic"))

    def test_unified_memory_with_no_maps_is_told_what_to_map(self):
        document = trace(self.unified, "none", 2048, 3, 1, 2048, "all", **UNIFIED)[1]
        answer = self.answer(document)
        self.assertEqual((answer["current"], answer["best"]), ("unified", "target-data"))
        self.assertEqual(way(answer, "maps")["cause"], "unmapped")
        self.assertIn("Remove `omp requires", answer["steps"][0])
        table, field = sorted(array["text"].split("Map it once with ")[1]
                              for array in answer["arrays"])
        # A granule that the two share can come back with the field.
        self.assertRegex(table, r"^map\(to:\)(\.|, and update it only if)")
        self.assertEqual(field, "map(tofrom:), and update it for the CPU's 2 turns.")
        self.assertIn("declare target", " ".join(answer["caveats"]))
        self.assertEqual(self.answer(document, "--target rdna3")["verdict"], "fix")

    def test_unified_memory_with_xnack_off(self):
        answer = self.answer(trace(self.unified, "none", 16, 1, 1, 16, "none", **COPYING)[1])
        self.assertEqual((answer["verdict"], answer["best"], answer["ways"]),
                         ("fix", "unified", []))
        self.assertIn("Set HSA_XNACK=1", answer["text"])

    def test_hardware_fp_atomics(self):
        document = trace(self.plain, "atomics", **COPYING)[1]
        answer = self.answer(document)
        self.assertEqual([way(answer, name).get("cause") for name in ("automatic", "unified")],
                         ["lost-atomics"] * 2)
        self.assertIn("sums", way(answer, "unified")["reason"])
        self.assertIn("coarse-grained, so that FP atomics", " ".join(answer["caveats"]))
        self.assertTrue(way(self.answer(document, "--target mi300a"), "unified")["valid"])
        answer = self.answer(trace(self.plain, "atomics", **ZERO_COPY)[1])
        self.assertEqual((answer["verdict"], answer["best"]), ("fix", "maps"))

    def test_a_wrong_map(self):
        answer = self.answer(trace(self.plain, "stale", **COPYING)[1], status=1)
        self.assertEqual({entry["cause"] for entry in answer["ways"]}, {"wrong-map"})
        self.assertIn("Mend the maps first", answer["text"])
        answer = self.answer(trace(self.plain, "stale", **ZERO_COPY)[1])
        self.assertEqual((answer["verdict"], way(answer, "maps")["cause"]), ("fix", "wrong-map"))

    def test_declared_variables_are_copied_except_under_unified_memory(self):
        answer = self.answer(trace(self.plain, "declared", **COPYING)[1])
        self.assertGreater(way(answer, "automatic")["copy_seconds"], 0)
        self.assertEqual(way(answer, "unified")["copy_seconds"], 0)
        self.assertEqual([(array["variable"], array["text"]) for array in answer["arrays"]],
                         [("weights", "No kernel writes it, so give it map(to:). That saves 1 copy "
                                      "back.")])

    def test_small_updates_can_cost_more_than_whole_copies_on_an_mi300a(self):
        document = trace(self.plain, "maps", 2048, 5, 1, 2048, "one", **COPYING)[1]
        self.assertEqual([self.answer(document, f"--target {name}")["best"]
                          for name in ("mi250x", "mi300a")], ["target-data", "maps"])

    def test_a_trace_as_on_hardware_gives_a_range(self):
        answer = self.answer(trace(self.plain, *LOOP, options=(), **COPYING)[1])
        self.assertEqual(answer["best"], "target-data")
        self.assertEqual(answer["least_saved"], 0)
        self.assertIn("--emulate, and use --scale", " ".join(answer["settle"]))

    def test_scale_and_room(self):
        small, large = (way(self.answer(self.loop, f"--scale {scale}"), "maps")["copy_seconds"]
                        for scale in (64, 512))
        self.assertAlmostEqual(large / small, 8, delta=0.8)
        answer = self.answer(self.loop, "--scale 20000")
        self.assertEqual((answer["verdict"], answer["best"], way(answer, "maps")["cause"]),
                         ("fix", "automatic", "does-not-fit"))
        self.assertIn("do not fit", " ".join(answer["settle"]))

    def test_ranks(self):
        busy, atomic = copy.deepcopy(self.loop), copy.deepcopy(self.loop)
        for array in busy["openmp"][0]["maps"]:
            array["copies_in"] = {key: 10 * value for key, value in array["copies_in"].items()}
        atomic["openmp"][0]["maps"][0]["fp_atomics"] = True
        alone = way(self.answer(busy), "maps")
        (self.folder / "ranks").mkdir()
        for number, document in enumerate([self.loop, busy, atomic]):
            self.save(document, f"ranks/{number}.json")
        answer = advice("--trace", self.folder / "ranks")["openmp"]
        self.assertEqual(way(answer, "maps"), alone)
        self.assertEqual(way(answer, "automatic")["cause"], "lost-atomics")

    def test_hip_beside_openmp_keeps_its_advice(self):
        document = copy.deepcopy(self.loop)
        document["program"]["interfaces"].append("hip")
        document["allocations"].append({"id": 99, "call": "hipMallocManaged", "kind": "managed",
                                        "bytes": 2**26, "site": {"text": "app.hip:6"},
                                        "use": {"launches": 100, "steps": 1, "passes": 100}})
        both = advice("--trace", self.save(document))
        self.assertEqual([site["call"] for site in both["sites"] if site["verdict"] != "skipped"],
                         ["hipMallocManaged"])
        self.assertEqual([site["call"] for site in both["sites"] if "omp" in site["call"]], [])
        self.assertEqual(both["openmp"]["best"], "target-data")
        self.assertIn("For OpenMP: Use maps", self.screen(document))
        document["allocations"].pop()
        self.assertTrue(self.screen(document).startswith("Use maps"))

    def test_try_says_that_it_is_for_hip(self):
        done = run(UMX, "try", "--emulate", "--", self.plain, "declared",
                   **support.offload_runtime())
        self.assertEqual((done.returncode, done.stdout), (3, ""))
        self.assertRegex(" ".join(done.stderr.split()), "uses OpenMP offload.*umx advise --trace")

    def test_damaged_traces(self):
        for path, value, words in [(("mode",), "fast", "openmp[0].mode"),
                                   (("kernels",), [], "no such kernel"),
                                   (("maps", 0, "bytes"), "many", "maps[0].bytes")]:
            document = copy.deepcopy(self.loop)
            place = document["openmp"][0]
            for key in path[:-1]:
                place = place[key]
            place[path[-1]] = value
            self.assert_refused(ask("--trace", self.save(document)), words)

    def test_any_numbers_give_a_finite_answer(self):
        chance = random.Random(17)

        def shaken(value):
            if isinstance(value, dict):
                return {key: item if key == "kernel" else shaken(item)
                        for key, item in value.items()}
            if isinstance(value, list):
                return [shaken(item) for item in value]
            is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
            return chance.choice([value, value, 0, 1, 1e-9, 1e18]) if is_number else value

        for _ in range(40):
            document = {**self.loop, "openmp": shaken(self.loop["openmp"])}
            document["openmp"][0]["mode"] = chance.choice(["maps", "automatic", "unified"])
            done = ask(f"--json --target {chance.choice(['mi250x', 'mi300a', 'mi100'])} --scale "
                       f"{chance.choice([1, 1e-9, 1e9])} --trace", self.save(document))
            self.assertIn(done.returncode, (0, 1), done.stderr)
            for entry in json.loads(done.stdout)["openmp"]["ways"]:
                if entry["valid"] and "reason" not in entry:
                    self.assertLessEqual(0, entry["least_seconds"])
                    self.assertLessEqual(entry["least_seconds"], entry["most_seconds"])


if __name__ == "__main__":
    support.main()
