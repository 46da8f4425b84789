"""One whole emulated survey, against the Crusher Quick-Start Guide's three tables."""

import itertools
import json
import tempfile
import unittest
from pathlib import Path

import support
from support import UMX, manual, run
from support.survey import largest, one, require_rocm, select

PROBES = ("placement", "migration", "zero-copy", "atomics", "coherence", "allocation")
MIB = 1 << 20

# kind: grain, start, (GPU, CPU) with XNACK on, the same with it off
PLACEMENT = {
    "system": ("fine", "host", ("migrate", "migrate"), ("fault", "local")),
    "managed": ("fine", "host", ("migrate", "migrate"), ("zero-copy", "local")),
    "pinned": ("fine", "host", ("zero-copy", "local"), ("zero-copy", "local")),
    "device": ("coarse", "device", ("local", "zero-copy"), ("local", "zero-copy")),
}
COARSE = {"system-coarse", "managed-coarse", "pinned-coarse", "device-coarse", "device"}
FINE = {"system", "managed", "pinned", "registered", "device-fine"}

# build: whether it runs with XNACK off, and on
RUNS = {"xnack-any": (True, True), "xnack+": (False, True), "xnack-": (True, False),
        "xnack-both": (True, True)}

# (case, MiB): the modelled rate over the published one, as in docs/internals/timing.md
RATES = {("copy-to-device", 16): 24.4 / 24.61, ("copy-to-host", 16): 24.4 / 24.52,
         ("read", 16): 24.81 / 25.11, ("write", 16): 25.96 / 26.21,
         ("gpu-first-touch", 4): 2.07 / 2.007, ("gpu-first-touch", 16): 4.61 / 5.036,
         ("prefetch-to-device", 16): 5.27 / 5.287, ("prefetch-to-host", 16): 7.065 / 7.715}


class DefaultSurvey(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        require_rocm()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "survey.json"
            cls.done = run(UMX, "survey", "-o", file, UMX_BACKEND="host")
            cls.survey = json.loads(file.read_text())
        cls.rows = cls.survey["results"]
        cls.full = select(cls.rows, build="xnack-any")

    def test_nothing_fails_and_everything_is_modelled(self):
        self.assertEqual(select(self.rows, status="failed"), [])
        self.assertEqual(self.done.returncode, 0)
        self.assertEqual({row["basis"] for row in self.rows}, {"modelled"})
        self.assertEqual({(row["probe"], row["status"]) for row in self.rows
                          if "kind" not in row and row["status"] != "no-binary"},
                         {("peer", "skipped")})
        machine = self.survey["machine"]
        self.assertIs(machine["emulated"], True)
        self.assertRegex(machine["rocm_version"], r"^[5-9]\.\d")
        self.assertTrue(machine["kernel_version"] and machine["binding"]["cpus"])
        self.assertEqual(machine["gpu"]["platform"], "mi250x")

    def test_the_conclusions_say_how_this_release_fails(self):
        said = " ".join(self.survey["conclusions"])
        new = support.hip_release() >= (7, 0)
        self.assertEqual("kills the process" in said, not new)
        for words in ("return hipErrorIllegalAddress", "segmentation fault",
                      "-fatomic-fine-grained-memory"):
            self.assertEqual(words in said, new, words)

    def test_the_table_of_kinds(self):
        for (kind, (grain, start, on, off)), build, xnack in itertools.product(
                PLACEMENT.items(), RUNS, (False, True)):
            if not RUNS[build][xnack]:
                continue
            with self.subTest(kind=kind, build=build, xnack=xnack):
                row = one(self.rows, probe="placement", kind=kind, build=build, xnack=xnack)
                expected = (grain, start, *(on if xnack else off))
                keys = ("grain", "initial", "gpu_access", "cpu_access")
                self.assertEqual(tuple(row[key] for key in keys), expected)
                self.assertEqual(tuple(row["documented"][key] for key in keys), expected)
                self.assertEqual(row["status"], "fault" if "fault" in expected else "ok")

    def test_the_grain_of_the_other_kinds(self):
        for kind, xnack in itertools.product(COARSE | FINE, (False, True)):
            row = one(self.full, probe="placement", kind=kind, xnack=xnack)
            self.assertEqual(row["grain"], "coarse" if kind in COARSE else "fine", row)

    def test_the_table_of_builds(self):
        for probe, build, xnack in itertools.product(PROBES, RUNS, (False, True)):
            with self.subTest(probe=probe, build=build, xnack=xnack):
                rows = select(self.rows, probe=probe, build=build, xnack=xnack)
                statuses = [row["status"] for row in rows]
                if RUNS[build][xnack]:
                    self.assertIn("ok", statuses)
                    self.assertNotIn("no-binary", statuses)
                else:
                    self.assertEqual(statuses, ["no-binary"])

    def test_the_builds_are_compared(self):
        running = select(self.survey["builds"], outcome="runs")
        self.assertEqual(len(running), 6)
        for entry in running:
            self.assertGreater(entry["triad_code_bytes"], 100)
            self.assertAlmostEqual(entry["triad_seconds"] / running[0]["triad_seconds"], 1, 2)

    def test_the_table_of_atomics(self):
        cells = [("u32", "default", "hardware"), *(
            (type, form, method) for type in ("f32", "f64") for form, method in
            (("cas-loop", "cas"), ("unsafe-fp-atomics", "hardware")))]
        for kind, (type, form, method) in itertools.product(COARSE | FINE, cells):
            with self.subTest(kind=kind, type=type, form=form):
                rows = select(self.full, space="global", xnack=True, kind=kind, type=type,
                              form=form)
                self.assertEqual(len(rows), 4)
                lost = kind in FINE and form == "unsafe-fp-atomics"
                for row in rows:
                    self.assertEqual((row["status"], row["method"]), ("ok", method))
                    self.assertEqual(row["lost_updates"], row["updates"] if lost else 0)
                    self.assertEqual(row["correct"], not lost)
                    self.assertEqual(row["documented"]["correct"], not lost)

    def test_a_cas_loop_is_slow_and_the_default(self):
        for type in ("f32", "f64"):
            rows = select(self.full, space="global", kind="device", xnack=False, type=type,
                          addresses=4)
            default, unsafe = one(rows, form="default"), one(rows, form="unsafe-fp-atomics")
            self.assertEqual(default["method"], "cas")
            self.assertGreater(unsafe["updates_per_s"], 100 * default["updates_per_s"])

    def test_lds_is_counted_and_not_timed(self):
        rows = select(self.full, space="lds", xnack=False)
        self.assertEqual({(row["operation"], row["type"], row["method"]) for row in rows},
                         {*itertools.product(("add", "min", "max"), ("f32", "f64"),
                                             ("hardware", "cas")), ("add", "u32", "hardware")})
        for row in rows:
            self.assertEqual(row["lost_updates"], 0)
            self.assertNotIn("updates_per_s", row)
        adds = select(rows, operation="add", type="f32", addresses=1)
        loop, hardware = one(adds, form="cas-loop"), one(adds, form="unsafe-fp-atomics")
        self.assertGreaterEqual(loop["cas_retries_per_update"], 31.5)
        self.assertEqual(hardware["cas_retries_per_update"], 0)
        self.assertGreater(loop["instructions_per_update"], 5 * hardware["instructions_per_update"])

    def test_pages_move_as_documented(self):
        # case: passes moved with XNACK off, and on
        moves = {"gpu-first-touch": (0, 1), "steady-state": (0, 0), "cpu-touch-back": (0, 1),
                 "ping-pong": (0, 4), "prefetch-to-device": (1, 1), "after-prefetch": (0, 0),
                 "prefetch-to-host": (1, 1), "preferred-host": (0, 0), "preferred-device": (0, 1),
                 "accessed-by": (0, 0)}
        for (case, passes), xnack in itertools.product(moves.items(), (False, True)):
            rows = select(self.full, probe="migration", case=case, xnack=xnack, status="ok")
            self.assertTrue(select(rows, kind="managed"), case)
            for row in rows:
                movable = row["kind"].startswith(("managed", "system"))
                self.assertEqual(row["pages_moved"],
                                 movable * passes[xnack] * row["bytes"] // 4096, row)
                if not xnack or case == "steady-state":
                    self.assertEqual(row["faults"], 0, row)

    def test_first_touch_faults_once_a_granule(self):
        rows = select(self.full, case="gpu-first-touch", xnack=True, kind="system")
        self.assertEqual([(row["bytes"], row["faults"]) for row in rows],
                         [(4 * MIB, 2), (16 * MIB, 8)])

    def test_rates_are_near_the_published_ones(self):
        rows = [row for row in self.rows if "gb_per_s" in row.get("documented", {})
                and row["bytes"] == row["documented"]["bytes"]]
        self.assertEqual({(row["case"], row["bytes"] / MIB) for row in rows}, set(RATES))
        for row in rows:
            self.assertAlmostEqual(row["gb_per_s"] / row["documented"]["gb_per_s"],
                                   RATES[row["case"], row["bytes"] / MIB], delta=0.002, msg=row)

    def test_modelled_times_repeat(self):
        for kind, case in itertools.product(("pinned", "device"), ("read", "write", "triad")):
            off, on = (select(self.full, kind=kind, case=case, xnack=x) for x in (False, True))
            for first, second in zip(off, on):
                self.assertAlmostEqual(first["seconds"], second["seconds"], delta=1e-7)

    def test_what_the_model_cannot_give_is_left_out(self):
        for case in ("latency", "cpu-read", "cpu-write"):
            row = one(self.full, kind="pinned", xnack=False, case=case)
            self.assertEqual(row["status"], "ok")
            self.assertEqual({"seconds", "gb_per_s", "latency_ns"} & set(row), set())

    def test_the_break_even_follows_from_the_rates(self):
        rows = select(self.full, probe="zero-copy", xnack=False)
        in_place = largest(rows, kind="pinned", case="read")["seconds"]
        local = largest(rows, kind="device", case="read")["seconds"]
        copy = largest(rows, kind="pinned", case="copy-to-device")["seconds"]
        reuses = one(rows, kind="pinned", case="break-even")["reuses"]
        self.assertGreater(reuses * in_place, copy + reuses * local)
        self.assertLessEqual((reuses - 1) * in_place, copy + (reuses - 1) * local)
        self.assertNotIn("reuses", one(self.full, kind="managed", xnack=True, case="break-even"))

    def test_only_coarse_host_memory_hides_a_flag(self):
        # Coarse memory that migrates is on the device by then.
        hidden = {False: {"pinned-coarse", "managed-coarse"}, True: {"pinned-coarse"}}
        for xnack, kinds in hidden.items():
            rows = select(self.full, probe="coherence", xnack=xnack, status="ok")
            self.assertLessEqual(FINE - {"system"}, {row["kind"] for row in rows})
            for row in rows:
                seen = row["kind"] not in kinds
                self.assertEqual((row["cpu_saw_gpu"], row["gpu_saw_cpu"]), (seen, seen), row)

    def test_only_the_gpus_first_touch_of_a_new_block_is_modelled(self):
        rows = select(self.full, probe="allocation", status="ok")
        self.assertEqual({row["case"] for row in rows},
                         {"allocate", "first-touch", "cpu-first-touch", "free"})
        for row in rows:
            timed = row["case"] == "first-touch"
            self.assertEqual(("seconds" in row, "note" in row), (timed, not timed), row)

    def test_a_new_block_faults_in_as_the_migration_probe_says(self):
        for kind in ("system", "managed"):
            rows = select(self.full, kind=kind, xnack=True, bytes=4 * MIB)
            self.assertAlmostEqual(one(rows, case="first-touch")["seconds"],
                                   one(rows, case="gpu-first-touch")["seconds"], delta=5e-5)

    def test_the_readme_shows_this_survey(self):
        manual.assert_prints(self, self.done.stdout, dict(manual.sessions())[manual.SURVEY])

    def test_the_screen(self):
        lines = self.done.stdout.splitlines()
        self.assertEqual(lines[0], "Emulating an MI250X: UMX_BACKEND is host.")
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertRegex(self.done.stdout,
                         r"\n  system +fine +host +(fault/local +){2}migrate/migrate +migrate/mig")
        self.assertRegex(self.done.stdout,
                         r"\n  global +add +f32 +cas +default( +[\d.]+ [kM]/s)+\n")
        self.assertRegex(self.done.stdout, r"\n  global +add +f32 +cas +default( +\d+){4}\n")
        self.assertNotIn("FINDING", self.done.stdout)
        self.assertNotIn("measured", self.done.stdout)
        self.assertIn("[51/51]", self.done.stderr)


if __name__ == "__main__":
    support.main()
