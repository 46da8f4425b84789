"""No command loses a file, and - is standard input or output in each."""

import json
import os
import re
import shutil
import signal
import subprocess

import support
from inputs import RELEASED, WithInputs
from support import environment
from support.survey import WithFakeProbes, require_rocm

# Each command, with {} for its input, and that input.
READERS = [("advise --trace {}", "trace.json"), ("advise --size 1M --profile {}", "survey.json"),
           ("doctor --device mi250x {}", "app"), ("doctor --log {}", "log"), ("inspect {}", "app"),
           ("report {}", "survey.json"), ("report {}", "trace.json")]


class Overwriting(WithInputs):
    def assert_refused(self, line, **env):
        with self.subTest(line):
            before = self.contents()
            done = self.shell(line, **env)
            self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
            self.assertIn("would overwrite", done.stderr)
            self.assertEqual(self.contents(), before)

    def test_an_input_under_any_name(self):
        for number, (command, name) in enumerate(READERS):
            (self.folder / f"soft{number}").symlink_to(name)
            os.link(self.folder / name, self.folder / f"hard{number}-7")
            for output in (name, f"../{self.folder.name}/./{name}", f"soft{number}",
                           f"hard{number}-%r"):
                self.assert_refused(f"umx {command.format(name)} -o {output}", SLURM_PROCID=7)
            self.assert_refused(f"umx {command.format('-')} -o {name} < {name}")

    def test_a_trace_or_a_binary_that_is_piped_in(self):
        self.assert_refused("cat trace.json | umx advise --trace - -o trace.json")
        self.assert_refused("cat app | umx inspect - -o app")

    def test_files_that_are_found_and_not_named(self):
        self.save("sys/version", b"1")
        self.assert_refused("umx doctor --device mi250x . -o app")
        self.assert_refused("umx inspect . -o app")
        self.assert_refused("umx report . -o survey.json")
        self.assert_refused("umx info --sysroot . -o sys/version")
        self.save("cut.json", b'{"schema": ')
        self.assert_refused("umx report . -o cut.json")

    def test_all_that_a_traced_program_reads(self):
        self.save("bin/job", b"#!/bin/sh\ntouch ran\n").chmod(0o755)
        self.save("rules", b"leak\n")
        self.save("my input", b"1")
        for option in ("-o", "--timeline"):
            for rest in ("bin/job -- job", "bin/job -- ./bin/job", "log -- job log",
                         "log -- job --input=log", "log -- job < log", "new -- job ./new",
                         "rules --suppressions rules -- job", "app -- job", "bin/job -- env job",
                         "log -- sh -c 'job <log'", "log -- job -ilog", "log -- job @log",
                         "log -- job a,log", "log -- sh -c 'job l?g'",
                         "'my input' -- sh -c 'job < \"my input\"'"):
                self.assert_refused(f"umx trace {option} {rest}")

    def test_two_outputs_with_one_name(self):
        self.assert_refused("umx trace -o out0 --timeline ./out%r -- touch ran")
        self.assert_refused("umx trace --json --timeline - -- touch ran")
        self.assert_refused("umx trace -o out -- touch ran", UMX_REPORT="out")

    def test_an_earlier_answer_is_replaced(self):
        for command, name in READERS:
            with self.subTest(command):
                file = self.save("answer.json", b"old")
                self.shell(f"umx {command.format(name)} -o answer.json")
                self.assertIn("schema", json.loads(file.read_text()))

    def test_a_trace_that_saw_nothing_keeps_the_earlier_one(self):
        earlier = (self.folder / "trace.json").read_bytes()
        messages = [self.shell("umx trace --quiet -o trace.json -- true").stderr for _ in range(2)]
        self.assertIn("kept as trace.json.earlier", messages[0])
        kept = [file.read_bytes() for file in self.folder.glob("trace.json.*")]
        self.assertEqual(kept, [earlier])
        latest = json.loads((self.folder / "trace.json").read_text())
        self.assertEqual(latest["coverage"]["extent"], "none")

    def test_a_failed_write_leaves_the_earlier_file(self):
        self.save("out", b"old")
        before = self.contents()
        for command in ("advise --trace trace.json", "report survey.json"):
            done = self.shell(f"ulimit -f 1; umx {command} -o out")
            self.assertEqual(done.returncode, 2)
            self.assertIn("cannot write", done.stderr)
            self.assertEqual(self.contents(), before)


class Dashes(WithInputs):
    def test_standard_input_gives_what_the_file_gives(self):
        for command, name in READERS:
            named = self.shell(f"umx {command.format(name)} --json")
            for line in (f"umx {command.format('-')} --json < {name}",
                         f"cat {name} | umx {command.format('-')} --json"):
                with self.subTest(line):
                    done = self.shell(line)
                    self.assertEqual(done.returncode, named.returncode, done.stderr)
                    self.assertEqual(re.sub(r'(/dev/)?stdin|(?<=")-(?=")', name, done.stdout),
                                     named.stdout)

    def test_rules_from_standard_input(self):
        done = self.shell("echo nonsense | umx trace --suppressions - -- true")
        self.assertEqual(done.returncode, 2)
        self.assertIn("line 1: 'nonsense'", done.stderr)

    def test_standard_input_is_read_once(self):
        for line in ("umx report - -", "umx advise --trace - --profile -", "umx doctor --log - -"):
            self.assertIn("only once", self.shell(line).stderr)

    def test_standard_output(self):
        for command in ("advise --trace trace.json -o -", "doctor --log log -o -", "info -o -",
                        "inspect app -o -", "report survey.json --format json -o -",
                        "trace -o - -- echo chatter"):
            with self.subTest(command):
                self.assertIn("schema", json.loads(self.shell(f"umx {command}").stdout))
        timeline = self.shell("umx trace --timeline - -- echo chatter").stdout
        self.assertIn("traceEvents", json.loads(timeline))
        self.assertTrue(self.shell("umx report survey.json -o -").stdout.endswith("</html>\n"))
        self.assertFalse((self.folder / "-").exists())

    def test_a_file_in_another_form_is_named_for_what_it_is(self):
        for line, cause in [("gzip < trace.json", "compressed"),
                            ("(echo '```json'; cat trace.json)", "Markdown fence"),
                            ("iconv -t UTF-16 trace.json", "UTF-16")]:
            self.assertIn(cause, self.shell(f"{line} | umx advise --trace -").stderr)

    def test_endless_input_is_refused(self):
        for line, cause in [("yes | umx report -", "not valid JSON"),
                            ("yes '' | umx advise --trace -", "limit of 256 MiB"),
                            ("(echo '{\"a\": ['; yes true,) | umx report -", "million values"),
                            ("yes 'still waiting' | umx doctor --log -", "limit of 1 GiB"),
                            ("yes | umx inspect -", "not a program"),
                            ("yes | umx trace --suppressions - -- true", "limit of 1 MiB")]:
            with self.subTest(line):
                done = self.shell(line)
                self.assertEqual(done.returncode, 2)
                self.assertIn(cause, done.stderr)


class EarlierSurvey(WithFakeProbes):
    STOP = "kill -INT $PPID; sleep 600"

    def setUp(self):
        require_rocm()
        super().setUp()
        self.file = self.folder / "survey.json"
        shutil.copy(RELEASED / "survey.json", self.file)

    def survey(self, script):
        self.install("placement", script)
        return subprocess.run([self.umx, "survey", "--emulate", "--xnack", "off", "--probes",
                               "placement", "--builds", "xnack-any", "--kinds", "pinned", "-o",
                               self.file], env=environment(), capture_output=True, text=True)

    def assert_kept(self, done, status, *beside):
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn("is left as it was", done.stderr)
        self.assertEqual(self.file.read_bytes(), (RELEASED / "survey.json").read_bytes())
        self.assertEqual(sorted(file.suffix for file in self.folder.glob("survey.json.*")),
                         list(beside))

    def statuses(self, ending):
        rows = json.loads((self.folder / f"survey.json{ending}").read_text())["results"]
        return [row["status"] for row in rows]

    def test_interrupted_with_no_rows(self):
        self.assert_kept(self.survey(self.STOP), 128 + signal.SIGINT)

    def test_interrupted_part_way_twice(self):
        self.survey(f"say row pinned; {self.STOP}")
        done = self.survey(f"say row pinned; say row pinned; {self.STOP}")
        self.assert_kept(done, 128 + signal.SIGINT, ".partial", ".partial-2")
        self.assertEqual(self.statuses(".partial"), ["ok"])
        self.assertEqual(self.statuses(".partial-2"), ["ok", "ok"])

    def test_no_probe_could_run(self):
        self.assert_kept(self.survey("exit 1"), 1, ".partial")
        self.assertEqual(self.statuses(".partial"), ["failed"])

    def test_a_whole_survey_replaces_it(self):
        self.assertEqual(self.survey("say row pinned; end").returncode, 0)
        self.assertEqual(self.statuses(""), ["ok"])


if __name__ == "__main__":
    support.main()
