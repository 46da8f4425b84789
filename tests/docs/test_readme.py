"""The README's commands print the lines that it shows, in that order."""

import os
import re
import subprocess
import unittest

import support
from support import SOURCE, UMX, environment, scratch


def sessions():
    """Each command of the console blocks, with the lines shown for it."""
    for block in re.findall(r"^```console\n(.*?)^```", (SOURCE / "README.md").read_text(),
                            re.MULTILINE | re.DOTALL):
        for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = part.splitlines()
            yield command, [line for line in shown if line.strip(" .")]


class Readme(unittest.TestCase):
    def test_commands(self):
        if os.path.exists("/dev/kfd") or os.path.exists("/dev/nvidiactl"):
            self.skipTest("the README shows a machine with no GPU")
        # `./run` would build again under the running tests. The install tests try the script.
        checkout = scratch(self)
        (checkout / "run").symlink_to(UMX)
        (checkout / "docs").symlink_to(SOURCE / "docs")
        (checkout / "build").mkdir()
        commands = list(sessions())
        self.assertGreaterEqual(len(commands), 5)
        for command, shown in commands:
            with self.subTest(command):
                done = subprocess.run(command, shell=True, cwd=checkout, env=environment(),
                                      text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                self.assertEqual(done.returncode, int(" doctor " in command), done.stdout)
                printed = iter(line.split() for line in done.stdout.splitlines())
                for line in shown:
                    self.assertIn(line.split(), printed, done.stdout)


if __name__ == "__main__":
    support.main()
