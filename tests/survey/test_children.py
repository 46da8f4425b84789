"""The survey over probes that crash, hang or talk nonsense."""

import json
import signal
import subprocess
import time
from pathlib import Path

import support
from support import environment, run
from support.survey import WithFakeProbes, require_rocm

OPTIONS = ("survey", "--emulate", "--xnack", "off", "--kinds", "system,pinned,device", "--json")

EACH_KIND = '''for kind in $(echo "$KINDS" | tr , ' '); do
    say pending "$kind" ', "gpu_access": "fault"'
    [ "$kind" = pinned ] && {{ {trouble}; }}
    say row "$kind"
done
end'''
HANG = "sleep 600 & echo $! > draft; mv draft grandchild; wait"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


class Children(WithFakeProbes):
    def setUp(self):
        require_rocm()
        super().setUp()

    def survey(self, trouble, *options):
        self.install("placement", EACH_KIND.format(trouble=trouble))
        done = run(self.umx, *OPTIONS, "--probes", "placement", *options)
        rows = json.loads(done.stdout)["results"]
        self.assertEqual([row["kind"] for row in rows], ["system", "pinned", "device"])
        self.assertEqual((rows[0]["status"], rows[2]["status"]), ("ok", "ok"))
        return done.returncode, rows[1]

    def assert_no_child_is_left(self):
        pid = int((self.folder / "grandchild").read_text())
        self.assertTrue(wait_until(lambda: not is_running(pid)))

    def test_a_fault_is_a_row(self):
        status, row = self.survey("echo 'Memory access fault by GPU' >&2; kill -ABRT $$")
        self.assertEqual((status, row["status"], row["gpu_access"]), (0, "fault", "fault"))

    def test_a_crash_is_a_failure_and_no_fault(self):
        status, row = self.survey(r"printf 'caf\351 \033[31m' >&2; kill -SEGV $$")
        self.assertEqual((status, row["status"]), (1, "failed"))
        self.assertNotIn("gpu_access", row)
        self.assertIn(r"Segmentation fault: caf\xe9", row["reason"])

    def test_an_early_exit_is_a_failure(self):
        self.assertEqual(self.survey("exit 0")[1]["status"], "failed")

    def test_a_hang_is_a_row(self):
        status, row = self.survey(HANG, "--timeout", 3)
        self.assertEqual((status, row["status"]), (1, "failed"))
        self.assertIn("time limit of 3 s", row["reason"])
        self.assert_no_child_is_left()

    def test_chatter_is_passed_over(self):
        status, row = self.survey("""echo ':3:rocdevice.cpp'; echo '[1]'; echo '{"row": 7}'""")
        self.assertEqual((status, row["status"]), (0, "ok"))

    def test_unexpected_losses_are_findings_and_get_no_wrong_advice(self):
        lost = '"space": "global", "correct": false, "documented": {"correct": true}'
        stale = '"coherent": false, "documented": {"coherent": true}'
        self.install("placement", f"""say row pinned ', "form": "cas-loop", {lost}'
            say row pinned ', "grain": "fine", {stale}'
            end""")
        survey = json.loads(run(self.umx, *OPTIONS, "--probes", "placement").stdout)
        text = " ".join(survey["conclusions"])
        for words in ("CAS loops are silently lost on: pinned", "FINDING: correct",
                      "FINDING: coherent"):
            self.assertIn(words, text)
        self.assertNotRegex(text, "or a CAS loop there|Keep flags in fine")

    def test_a_missing_program_is_a_row(self):
        self.install("placement", "end")
        done = run(self.umx, *OPTIONS, "--probes", "atomics")
        row, = json.loads(done.stdout)["results"]
        self.assertEqual((done.returncode, row["status"]), (1, "failed"))
        self.assertIn("cannot run", row["reason"])

    def test_an_interruption_keeps_the_finished_rows(self):
        self.install("placement", EACH_KIND.format(trouble=HANG))
        for number in (signal.SIGINT, signal.SIGTERM):
            (self.folder / "grandchild").unlink(missing_ok=True)
            file = self.folder / f"{number}.json"
            with subprocess.Popen([self.umx, *OPTIONS[:-1], "-o", file], env=environment(),
                                  text=True, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL) as survey:
                self.assertTrue(wait_until((self.folder / "grandchild").exists))
                survey.send_signal(number)
                self.assertIn("was interrupted", survey.stdout.read())
            self.assertEqual(survey.returncode, 128 + number)
            document = json.loads(file.read_text())
            self.assertIs(document["interrupted"], True)
            self.assertEqual([row["kind"] for row in document["results"]], ["system"])
            self.assert_no_child_is_left()


if __name__ == "__main__":
    support.main()
