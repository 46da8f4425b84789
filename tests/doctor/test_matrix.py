"""The doctor's verdict on real binaries against what the real runtime does with them."""

import itertools
import json

import support
from binary.workshop import arches
from doctor.trial import HIPCC, Trial


class Matrix(Trial):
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

    def test_the_survey_explains_a_missing_binary(self):
        done = support.run(support.UMX, "survey", "--emulate", "--json", "--probes", "placement",
                           "--kinds", "device", "--builds", "xnack+", "--xnack", "off")
        row, = json.loads(done.stdout)["results"]
        self.assertEqual((row["status"], row["cause"]), ("no-binary", "xnack-mismatch"))
        self.assertIn("built for XNACK on", row["reason"])
        self.assertIn("export HSA_XNACK=1", row["fixes"][0])


if __name__ == "__main__":
    support.main()
