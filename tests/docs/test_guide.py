"""The tutorial's commands print what it shows, and the table of allocators is the adviser's."""

import json
import os
import re
import subprocess
import unittest

import support
from support import SOURCE, UMX, environment, manual, run, scratch

COLUMNS = [("mi250x", "off"), ("mi250x", "on"), ("mi300a", "off"), ("mi300x", "off")]


def shown_here(text):
    """The tutorial's figures are those of ROCm 5."""
    return text if support.hip_release() < (6, 0) else re.sub(r"\d+\.\d+", "N", text)


class Guide(unittest.TestCase):
    def test_the_tutorial(self):
        folder = scratch(self)
        (folder / "docs").symlink_to(SOURCE / "docs")
        settings = environment()
        settings["PATH"] = f"{UMX.parent}{os.pathsep}{settings['PATH']}"
        commands = list(manual.sessions("docs/guide/tutorial.md"))
        self.assertGreaterEqual(len(commands), 9)
        for command, shown in commands:
            done = subprocess.run(command, shell=True, cwd=folder, env=settings, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assertEqual(done.returncode, int(" doctor " in command), done.stdout)
            manual.assert_prints(self, shown_here(done.stdout), map(shown_here, shown))

    def test_the_table_of_allocators(self):
        rows = re.findall(r"(?m)^\|[^|]*\| `(--size[^`]*)` \| (.*) \|$",
                          (SOURCE / "docs/guide/choosing.md").read_text())
        self.assertGreaterEqual(len(rows), 7)
        for options, cells in rows:
            picks = [json.loads(run(UMX, "advise", "--json", "--target", gpu, "--xnack", mode,
                                    *options.split()).stdout)["best"] for gpu, mode in COLUMNS]
            self.assertEqual(picks, cells.split(" | "), options)


if __name__ == "__main__":
    support.main()
