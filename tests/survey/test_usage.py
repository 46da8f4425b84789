"""The command line: help, mistakes, and what `emulate` passes through."""

import re
import tempfile
import unittest
from pathlib import Path

import support
from support import UMX, run


class Usage(unittest.TestCase):
    def test_every_command_has_help_with_examples(self):
        commands = re.findall(r"^  ([a-z]+)  ", run(UMX, "--help").stdout, re.M)
        self.assertLessEqual({"survey", "info", "emulate"}, set(commands))
        for command in commands:
            done = run(UMX, command, "--help")
            self.assertEqual(done.returncode, 0)
            self.assertRegex(done.stdout, f"(?s)Examples:\n.*umx {command}")
            self.assertLessEqual(max(map(len, done.stdout.splitlines())), 100)

    def test_mistakes_are_named(self):
        for words, message in (
                ("survy", "unknown command 'survy'"),
                ("survey --fast", "unknown option --fast"),
                ("survey -x", "unknown option -x"),
                ("survey extra", "unexpected 'extra'"),
                ("survey --kinds", "a value must follow --kinds"),
                ("survey --kinds managed,pined", "no kind is called 'pined'"),
                ("survey --kinds ,", "at least one kind"),
                ("survey --probes speed", "placement, migration"),
                ("survey --cpu-touch maybe", "migrate|stay"),
                ("survey --size 1KiB", "at least 4MiB"),
                ("survey --size nan", "expected a size"),
                ("survey --samples 100", "1 to 99"),
                ("survey --device -1", "whole number"),
                ("survey --timeout 0", "seconds"),
                ("survey -o /no/such/folder/s.json", "cannot write /no/such/folder/s.json"),
                ("survey -o /", "Is a directory"),
                ("info --sysroot /no/such", "not a folder"),
                ("emulate", "name a program"),
                ("emulate -- /no/such", "cannot run '/no/such'")):
            with self.subTest(words):
                done = run(UMX, *words.split())
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertIn(message, done.stderr)

    def test_a_mistyped_variable_stops_the_survey(self):
        for name in ("UMX_KINDS", "UMX_BACKEND"):
            done = run(UMX, "survey", **{name: "nvidia"})
            self.assertEqual(done.returncode, 2)
            self.assertRegex(done.stderr, f"{name}.*'nvidia'")

    def test_output_goes_through_a_link_and_keeps_the_mode(self):
        with tempfile.TemporaryDirectory() as folder:
            file, link = Path(folder, "file"), Path(folder, "link")
            file.touch(0o600)
            link.symlink_to(file)
            run(UMX, "info", "-o", link, UMX_BACKEND="host")
            self.assertIn('"schema": "umx-info"', file.read_text())
            self.assertEqual((link.is_symlink(), file.stat().st_mode & 0o777), (True, 0o600))
            self.assertEqual(len(list(Path(folder).iterdir())), 2)

    def test_emulate_passes_everything_through(self):
        done = run(UMX, "emulate", "sh", "-c", 'read x; echo "$x $1"; exit 7', "sh", "--help",
                   stdin="hello\n")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "hello --help\n", ""))


if __name__ == "__main__":
    support.main()
