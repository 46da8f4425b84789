"""What the survey asks of its probes on a real GPU, played by the stand-in for libcudart."""

import json
import os

import support
from support import BUILD, run
from support.survey import WithFakeProbes


class OnAGpu(WithFakeProbes):
    def setUp(self):
        super().setUp()
        self.install("placement", 'echo "$@" >> calls; say row device; end', "cuda")

    def survey(self, *options):
        folder = f"{BUILD}/tests/runtime:{os.environ.get('LD_LIBRARY_PATH', '')}"
        return run(self.umx, "survey", "--probes", "placement", "--kinds", "device", *options,
                   LD_PRELOAD="libmock-cuda.so", LD_LIBRARY_PATH=folder)

    def test_one_run_with_no_faults_unless_asked(self):
        done = self.survey("--json")
        self.assertTrue(done.stderr.startswith("Surveying a real GPU"), done.stderr)
        survey = json.loads(done.stdout)
        self.assertIs(survey["machine"]["emulated"], False)
        self.assertEqual(survey["machine"]["gpu"]["target"], "sm_86")
        self.assertIn("no XNACK mode", " ".join(survey["conclusions"]))
        self.survey("--faults")
        self.assertEqual((self.folder / "calls").read_text().splitlines(),
                         ["--lines --kinds=device --device=0",
                          "--lines --kinds=device --device=0 --faults"])

    def test_what_cannot_apply_is_refused(self):
        for options, status, words in ((("--cpu-touch", "stay"), 2, "need --emulate"),
                                       (("--device", 1), 2, "no GPU 1"),
                                       (("--builds", "xnack+"), 2, "applies"),
                                       (("--xnack", "on"), 3, "no XNACK mode")):
            done = self.survey(*options)
            self.assertEqual(done.returncode, status, options)
            self.assertIn(words, done.stderr)


if __name__ == "__main__":
    support.main()
