"""A trace that saw nothing, or only a part of a run, says so and gives no all-clear."""

import json
import os
import tempfile
import unittest
from pathlib import Path

import support
from support import HIPCC, SOURCE, TEST_BIN, UMX, run, scratch
from tracing import build_fixable, only, trace

LIFETIMES = TEST_BIN / "traced-lifetimes"
STRICT = ["--emulate", "--fail-on", "any"]


class Coverage(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.for_mi100 = build_fixable(Path(folder.name, "elsewhere"), "--offload-arch=gfx908")

    def setUp(self):
        self.folder = scratch(self)

    def page_of(self, *documents):
        files = [self.folder / f"{number}.json" for number in range(len(documents))]
        for file, document in zip(files, documents):
            file.write_text(json.dumps(document))
        run(UMX, "report", *files, "-o", self.folder / "page.html")
        return (self.folder / "page.html").read_text()

    def check(self, traced, extent, reason, status=None):
        """The summary, the JSON and the page all give the reason."""
        done, document = traced
        self.assertEqual(document["coverage"]["extent"], extent, done.stderr)
        for text in (done.stderr, " ".join(document["coverage"]["reasons"]),
                     self.page_of(document)):
            self.assertIn(reason, " ".join(text.split()))
            self.assertNotIn("No findings", text)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)

    def compile(self, name, *flags, source="int main(void) { return 0; }"):
        built = run("cc", "-x", "c", "-", *flags, "-o", self.folder / name, stdin=source)
        self.assertEqual(built.returncode, 0, built.stderr)
        return self.folder / name

    def test_a_whole_run_keeps_its_all_clear(self):
        done, document = trace(LIFETIMES, "tidy", options=STRICT)
        self.assertEqual((done.returncode, document["coverage"]),
                         (0, {"extent": "whole", "reasons": []}))
        self.assertIn("No findings", done.stderr)
        self.assertIn("No findings", self.page_of(document))

    def test_no_hip_call(self):
        self.check(trace("/bin/true"), "none", "saw no HIP call", 0)
        self.check(trace("/bin/true", options=STRICT), "none", "saw no HIP call", 3)
        self.check(trace("/bin/false", options=STRICT), "none", "exited with status 1", 1)
        self.assertIn("cannot tell", run(UMX, "trace", "--quiet", *STRICT, "true").stderr)

    def test_a_static_program(self):
        self.check(trace(self.compile("static", "-static"), options=STRICT), "none",
                   "statically linked or setuid", 3)

    def test_no_gpu(self):
        file = self.folder / "trace.json"
        done = run(UMX, "trace", "--fail-on", "any", "-o", file, "--", "sh", "-c",
                   '"$0" refused_launch; true', TEST_BIN / "traced-calls",
                   ROCR_VISIBLE_DEVICES="99")
        self.check((done, json.loads(file.read_text())), "none", "HIP found no GPU", 3)

    def test_an_early_end(self):
        for script, reason in [('"$0" tidy; kill -SEGV $$', "ended by signal 11"),
                               ('"$0" tidy; exit 5', "exited with status 5")]:
            with self.subTest(script):
                self.check(trace("/bin/sh", "-c", script, LIFETIMES), "partial", reason)

    def test_a_crash_that_a_script_hides(self):
        self.check(trace("/bin/sh", "-c", '"$0" freed_on_cpu; true', LIFETIMES), "partial",
                   "did not reach exit()", 0)

    def test_a_process_that_outlives_the_program(self):
        script = '"$0" tidy; while [ -e "$1" ]; do sleep 0.1; done >/dev/null 2>&1 &'
        self.check(trace("/bin/sh", "-c", script, LIFETIMES, self.folder), "partial",
                   "left a process running", 0)

    def test_a_process_that_has_no_code_beside_one_that_works(self):
        self.check(trace("/bin/sh", "-c", '"$0" tidy; "$1"; true', LIFETIMES, self.for_mi100),
                   "partial", "umx doctor", 0)

    def test_a_module_for_another_gpu(self):
        module = self.folder / "elsewhere.co"
        run(HIPCC, "--cuda-device-only", "-c", "--offload-arch=gfx908", "-o", module,
            SOURCE / "tests/trace/programs/fixable.hip")
        traced = trace("traced-calls", "foreign_module", options=STRICT, MODULE=module)
        self.assertNotIn(traced[0].returncode, (0, 1), traced[0].stderr)
        self.check(traced, "partial", "umx doctor" if traced[0].returncode == 3 else "signal 6")

    def test_a_trap_that_nothing_waits_for(self):
        self.check(trace("traced-calls", "unseen_trap"), "partial", "")
        if support.survives_gpu_faults():
            for options in (STRICT, STRICT[1:]):
                self.check(trace("traced-calls", "unseen_trap", options=options), "partial",
                           "A kernel failed", 3)

    def test_advice_says_what_its_trace_missed(self):
        file = self.folder / "trace.json"
        file.write_text(json.dumps(trace("/bin/sh", "-c", '"$0" tidy; exit 5', LIFETIMES)[1]))
        for options in ([], ["--json"]):
            said = " ".join(run(UMX, "advise", "--trace", file, *options).stdout.split())
            self.assertIn("only a part of the run", said)
            self.assertIn("exited with status 5", said)
        file.write_text(json.dumps(trace("/bin/true")[1]))
        self.assertIn("saw nothing", run(UMX, "advise", "--trace", file).stderr)

    # The libraries are empty stand-ins: the tracer knows a runtime by its name.
    def test_other_runtimes_alone_and_beside_hip(self):
        for name, reason in [("libcudart.so.12", "loaded CUDA"),
                             ("libgomp-plugin-gcn.so.1", "does not report its work")]:
            library = self.compile(name, "-shared", source="int unused;")
            with self.subTest(name):
                self.check(trace(self.compile("alone", "-x", "none", "-Wl,--no-as-needed", library),
                                 options=STRICT), "none", reason, 3)
                self.check(trace("/bin/sh", "-c", 'LD_PRELOAD="$LD_PRELOAD $1" "$0" tidy',
                                 LIFETIMES, library, options=STRICT), "partial", reason, 0)

    def test_hsa_beside_hip(self):
        self.check(trace("traced-direct_hsa"), "partial", "used the GPU through HSA", 0)

    def test_launches_that_hide_their_arguments(self):
        self.check(trace("traced-movement", "graph", options=[]), "partial",
                   "cannot read their arguments")

    def test_a_launch_that_hip_refuses(self):
        traced = trace("traced-calls", "refused_launch", options=STRICT)
        self.check(traced, "partial", "refused to launch a kernel 1 time", 3)
        self.check(traced, "partial", "check the sizes of the grid and the block", 3)
        self.assertEqual(only(traced[1]["calls"], call="hipLaunchKernel")["failed"], 1)

    def test_a_program_whose_every_call_fails(self):
        self.check(trace("traced-calls", "refused_allocation", options=STRICT), "none",
                   "Every HIP call", 3)

    def test_no_code_for_the_gpu(self):
        done, document = trace(self.for_mi100, options=STRICT)
        self.assertNotIn(done.returncode, (0, 1), done.stderr)
        self.assertIn("`umx doctor", " ".join(document["coverage"]["reasons"]), done.stderr)
        self.assertNotIn("No findings", done.stderr)

    def test_traces_from_before_the_key_was_added(self):
        whole = trace(LIFETIMES, "tidy")[1]
        crashed = trace("/bin/sh", "-c", '"$0" tidy; kill -SEGV $$', LIFETIMES)[1]
        hidden = trace("/bin/sh", "-c", '"$0" tidy; "$0" freed_on_cpu; true', LIFETIMES)[1]
        empty = trace("/bin/true")[1]
        for document in (whole, crashed, hidden, empty):
            del document["coverage"]
        self.assertIn("No findings", self.page_of(whole))
        for documents, words in [([crashed], "ended by signal 11"),
                                 ([hidden], "A process that used HIP did not reach exit()"),
                                 ([empty], "Nothing was checked"),
                                 ([whole, empty], "1.json")]:
            page = self.page_of(*documents)
            self.assertIn(words, page)
            self.assertNotIn("No findings", page)

    # The limit is for umx and its recorder, and the program lifts it again.
    def test_a_recorder_without_memory_leaves_no_trace(self):
        file = self.folder / "old.json"
        file.write_text("kept")
        done = run("sh", "-c", 'ulimit -S -v 24000; exec "$@"', "sh", UMX, "trace", "--emulate",
                   "-o", file, "--timeline", self.folder / "timeline.json", "--",
                   "sh", "-c", 'ulimit -S -v unlimited; exec "$0" hoard', TEST_BIN / "traced-calls",
                   TMPDIR=self.folder)
        self.assertEqual((done.returncode, done.stdout), (3, "done\n"), done.stderr)
        self.assertIn("out of memory", done.stderr)
        self.assertEqual((os.listdir(self.folder), file.read_text()), (["old.json"], "kept"))


if __name__ == "__main__":
    support.main()
