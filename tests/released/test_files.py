"""Released files still open whole, and what is made from files still has every released key."""

import json
import shutil
import subprocess

import support
from binary import forge
from kept import HERE, Comparing, released
from support import SOURCE, UMX, environment, scratch

COMMANDS = {
    "advice.json": "advise --profile survey.json --size 64MB --steps 10 --atomics f64",
    "advice-conflict.json": "advise --target mi250x --size 64MB --shared --atomics f64",
    "advice-sites.json": "advise --trace trace.json --target mi210",
    "report.json": "report survey.json trace.json allocations.json",
    "doctor.json": "doctor --device gfx90a:xnack- --rocm 6.2 --spellings libsolver.so",
    "doctor-log.json": "doctor --log job.log",
    "inspect.json": "inspect libsolver.so",
}


class Files(Comparing):
    def setUp(self):
        self.folder = scratch(self)
        for name in ("survey.json", "trace.json", "allocations.json"):
            shutil.copy(HERE / name, self.folder)
        shutil.copy(SOURCE / "tests/doctor/cases/srun-label-two-ranks.log", self.folder / "job.log")
        (self.folder / "libsolver.so").write_bytes(
            forge.library(forge.compressed(forge.bundle("gfx90a:xnack+", "gfx942"))))

    def output(self, command):
        done = subprocess.run([UMX, *command.split(), "--json"], cwd=self.folder, env=environment(),
                              capture_output=True, text=True)
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_every_key_is_still_written(self):
        for name, command in COMMANDS.items():
            with self.subTest(name):
                self.assert_has_released_keys(self.output(command), name)

    def test_a_report_holds_all_of_each_file(self):
        report = json.loads(self.output(COMMANDS["report.json"]))
        self.assertEqual(report["errors"], [])
        rows, merged = released("survey.json")["results"], report["machines"][0]["results"]
        self.assertEqual(len(merged), len(rows))
        for row, found in zip(rows, merged):
            self.assertEqual({key: found.get(key) for key in row}, row)
        for name, found in zip(("trace.json", "allocations.json"), report["traces"]):
            self.assertEqual({key: found.get(key) for key in released(name)}, released(name))

    def test_advice_uses_the_survey_and_every_site(self):
        advice = json.loads(self.output(COMMANDS["advice.json"]))
        self.assertIn("the profile", json.dumps(advice["strategies"]))
        sites = json.loads(self.output(COMMANDS["advice-sites.json"]))["sites"]
        self.assertEqual([(site["site"], site["workload"]["atomics"]) for site in sites],
                         [(released("trace.json")["allocations"][0]["site"], ["f32"])])

    def test_a_released_report_is_passed_over_in_a_folder(self):
        shutil.copy(HERE / "report.json", self.folder)
        report = json.loads(self.output("report ."))
        self.assertEqual((report["errors"], len(report["gpus"]), len(report["traces"])), ([], 1, 2))


if __name__ == "__main__":
    support.main()
