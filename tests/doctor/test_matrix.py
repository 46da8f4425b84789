"""The doctor's verdict on real binaries against what the real runtime does with them."""

import itertools
import json
import os
import signal
from pathlib import Path

import support
from binary.workshop import Workshop, arches

HIPCC = os.environ["UMX_HIPCC"]
EMULATE = (support.UMX, "emulate", "--")


class Matrix(Workshop):
    def link(self, *parts):
        return self.build("app", "cc", "-fPIC", Path(__file__).with_name("launcher.c"), *parts,
                          os.environ["UMX_HIP_LIBRARY"], "-Wl,-rpath,$ORIGIN")

    def compare(self, program, **env):
        """Returns the answer, having checked it against the run and against the run's log."""
        done = support.run(*EMULATE, program, AMD_LOG_LEVEL=3, timeout=120, **env)
        outcome = "runs" if done.returncode == 0 else "fails"
        answer = self.doctor(program, under=EMULATE, **env)
        self.assertEqual(answer["verdict"], outcome, done.stderr[-3000:])
        ending = "Segmentation fault\n" if done.returncode == -signal.SIGSEGV else ""
        from_log = self.doctor("--log", "-", stdin=done.stderr + ending)
        self.assertEqual(from_log["verdict"], outcome, done.stderr[-3000:])
        self.assertIn(from_log["cause"], (answer["cause"], "not-enough-information"))
        if from_log["devices"]:
            self.assertEqual(from_log["devices"], answer["devices"])
        return answer

    def test_targets_by_xnack_by_sramecc(self):
        second = self.kernel(HIPCC, "second", *arches("gfx90a"))
        forms = ["".join(parts) for parts in itertools.product(
            ("", ":sramecc+", ":sramecc-"), ("", ":xnack+", ":xnack-"))]
        builds = [[processor + form] for processor in ("gfx90a", "gfx908") for form in forms]
        causes = []
        for targets in builds + [["gfx1030"], ["gfx908", "gfx90a:xnack+", "gfx90a:xnack-"]]:
            program = self.link(self.kernel(HIPCC, "first", *arches(*targets)), second)
            for xnack in (0, 1):
                with self.subTest(targets=targets, xnack=xnack):
                    causes.append(self.compare(program, HSA_XNACK=xnack)["cause"])
        self.assertEqual({cause: causes.count(cause) for cause in causes},
                         {"none": 10, "xnack-mismatch": 4, "sramecc-mismatch": 6,
                          "processor-missing": 20})

    def test_a_mismatch_in_a_dependency_only(self):
        library = self.build("libdep.so", "cc", "-shared",
                             self.kernel(HIPCC, "second", *arches("gfx90a:xnack+")))
        program = self.link(self.kernel(HIPCC, "first", *arches("gfx90a")),
                            f"-L{self.folder}", "-ldep")
        answer = self.compare(program)
        self.assert_answer(answer, "fails", "xnack-mismatch", "export HSA_XNACK=1")
        self.assertEqual([finding["file"] for finding in answer["findings"]], [str(library)])
        self.assertEqual(self.compare(program, HSA_XNACK=1)["verdict"], "runs")

    def test_the_environment(self):
        program = self.link(*(self.kernel(HIPCC, name, *arches("gfx90a:sramecc+:xnack+"))
                              for name in ("first", "second")))
        for cause, env in [("xnack-mismatch", {"HSA_XNACK": "true"}),
                           ("none", {"HSA_XNACK": 1, "HSA_OVERRIDE_GFX_VERSION": "9.0.10"})]:
            with self.subTest(env):
                self.assertEqual(self.compare(program, **env)["cause"], cause)
        self.compare(program, HSA_XNACK=1, HSA_ENABLE_SRAMECC=0)

    def test_formats_newer_than_the_runtime(self):
        second = self.kernel(HIPCC, "second", *arches("gfx90a"))
        for flags in (["-mcode-object-version=4"], ["-mcode-object-version=5"],
                      ["-mcode-object-version=6"],
                      ["-mcode-object-version=4", "--offload-compress"]):
            with self.subTest(flags):
                self.compare(self.link(self.kernel("clang-19", "first", *arches("gfx90a"), *flags),
                                       second))

    def test_the_survey_explains_a_missing_binary(self):
        done = support.run(support.UMX, "survey", "--emulate", "--json", "--probes", "placement",
                           "--kinds", "device", "--builds", "xnack+", "--xnack", "off")
        row, = json.loads(done.stdout)["results"]
        self.assertEqual((row["status"], row["cause"]), ("no-binary", "xnack-mismatch"))
        self.assertIn("built for XNACK on", row["reason"])
        self.assertIn("export HSA_XNACK=1", row["fixes"][0])


if __name__ == "__main__":
    support.main()
