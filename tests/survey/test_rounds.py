"""The rounds of a survey, with a probe that is a script."""

import json

import support
from support import run
from support.survey import WithFakeProbes, one, select

# The pinned read takes 1, 1.3 and then 1.1 seconds. The device read never changes.
DRIFTING = r'''echo "$KINDS" >> calls
round=$(wc -l < calls)
timed() {
    say row "$1" ", \"case\": \"read\", \"bytes\": 4096, \"seconds\": $2, \"gb_per_s\": $3,
        \"uncertainty\": 0.001, \"stable\": true" | tr -d '\n'; echo
}
case $round in 1) timed pinned 1 39;; 2) timed pinned 1.3 30;; *) timed pinned 1.1 35.5;; esac
timed device 1 900
'''


class Rounds(WithFakeProbes):
    def survey(self, ending, *options, status=0):
        self.install("placement", "end")
        self.install("zero-copy", DRIFTING + ending)
        (self.folder / "calls").unlink(missing_ok=True)
        done = run(self.umx, "survey", "--emulate", "--probes", "zero-copy", "--xnack", "off",
                   "--kinds", "pinned,device,managed", "-o", self.folder / "out.json", *options)
        self.assertEqual(done.returncode, status, done.stderr)
        self.calls = (self.folder / "calls").read_text().split()
        return json.loads((self.folder / "out.json").read_text())["results"], done.stdout

    def test_a_drift_between_rounds_is_marked(self):
        rows, screen = self.survey("say row managed; end", "--rounds", 3)
        pinned, device = one(rows, kind="pinned"), one(rows, kind="device")
        self.assertEqual([pinned[key] for key in ("seconds", "gb_per_s", "rounds", "stable")],
                         [1.1, 35.5, 3, False])
        self.assertAlmostEqual(pinned["uncertainty"], 0.3 / 1.1, places=5)
        self.assertEqual((device["stable"], device["uncertainty"]), (True, 0.001))
        self.assertEqual(self.calls, ["pinned,device,managed", "pinned,device", "pinned,device"])
        self.assertIn("~35.5", screen)
        self.assertNotIn("~900", screen)
        self.assertIn("1 of 2 timed figures is unstable (zero-copy 1)", screen)

    def test_the_emulator_needs_one_round(self):
        rows, screen = self.survey("say row managed; end")
        self.assertEqual((len(self.calls), select(rows, stable=False)), (1, []))
        self.assertNotIn("unstable", screen)

    def test_a_probe_that_breaks_in_a_later_round_fails_the_survey(self):
        rows, _ = self.survey('say row managed; [ "$round" = 2 ] && exit 7; end', "--rounds", 3,
                              status=1)
        self.assertIn("7", one(rows, status="failed")["reason"])
        self.assertEqual(one(rows, kind="pinned")["rounds"], 3)


if __name__ == "__main__":
    support.survey.require_rocm()
    support.main()
