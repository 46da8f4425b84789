"""A test case with a scratch folder, and short ways to build in it and to ask umx."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

import support

KERNEL = Path(__file__).with_name("kernel.hip")
HEADERLESS = ("-x", "hip", "-nogpulib", "-nogpuinc", "-fPIC", "-O1", "-c")
STATUSES = {"runs": 0, "fails": 1, "unknown": 3}


def arches(*targets):
    return [f"--offload-arch={target}" for target in targets]


class Workshop(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="umx-test-")).resolve()
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def build(self, name, tool, *arguments):
        """Runs a compiler or a linker, and returns the path of its output."""
        if not shutil.which(tool):
            self.skipTest(f"needs {tool}")
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        done = support.run(tool, *arguments, "-o", path)
        self.assertEqual(done.returncode, 0, done.stderr)
        return path

    def kernel(self, compiler, name, *flags):
        """An object with one kernel of that name."""
        return self.build(f"{name}.o", compiler, *HEADERLESS, f"-DNAME={name}", *flags, KERNEL)

    def inspect(self, *arguments, status=0, **env):
        done = support.run(support.UMX, "inspect", "--json", *arguments, **env)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout)

    def doctor(self, *arguments, under=(), **keywords):
        """The answer. The machine has no GPU unless the arguments or `under` give it one."""
        machine = () if under else ("--sysroot", self.folder)
        done = support.run(*under, support.UMX, "doctor", "--json", *machine, *arguments,
                           **{"ROCM_PATH": self.folder, **keywords})
        self.assertIn(done.returncode, STATUSES.values(), done.stderr)
        answer = json.loads(done.stdout)
        self.assertEqual(done.returncode, STATUSES[answer["verdict"]])
        return answer

    def assert_answer(self, answer, verdict, cause, first_fix=""):
        self.assertEqual((answer["verdict"], answer["cause"]), (verdict, cause), answer)
        if first_fix:
            self.assertIn(first_fix, answer["fixes"][0])

    def assert_refused(self, message, *arguments):
        done = support.run(support.UMX, *arguments, timeout=60)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(message, done.stderr)
