"""A folder with one input of each sort, in which the tests run umx."""

import shutil
import subprocess
import unittest

import traces
from binary import forge
from support import SOURCE, UMX, environment, scratch

RELEASED = SOURCE / "tests/released"


class WithInputs(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        traces.write(self.folder / "trace.json", 3)
        shutil.copy(RELEASED / "survey.json", self.folder)
        shutil.copy(SOURCE / "tests/doctor/cases/srun-label-two-ranks.log", self.folder / "log")
        self.save("app", forge.library(forge.compressed(forge.bundle("gfx90a:xnack+", "gfx942"))))

    def save(self, name, contents):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(contents)
        return file

    def shell(self, line, *words, **env):
        """Runs a line of sh in the folder. In it, umx is this build's, and $1 is the first word."""
        env["PATH"] = f"{UMX.parent}:{self.folder}/bin:{environment()['PATH']}"
        return subprocess.run(["sh", "-c", line, "sh", *words], cwd=self.folder, timeout=600,
                              env=environment(**env), stdin=subprocess.DEVNULL, capture_output=True,
                              encoding="utf-8", errors="surrogateescape")

    def contents(self):
        return {file: file.read_bytes() for file in self.folder.rglob("*") if file.is_file()}
