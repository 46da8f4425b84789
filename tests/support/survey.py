"""What the tests of the survey share."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from . import BUILD, UMX, require, run


def probe(name, build="xnack-any"):
    return BUILD / "bin" / f"umx-probe-{name}-{build}"


def require_rocm():
    require(probe("placement"), "ROCm")


def select(rows, **wanted):
    return [row for row in rows if all(row.get(key) == value for key, value in wanted.items())]


def one(rows, **wanted):
    found = select(rows, **wanted)
    if len(found) != 1:
        raise AssertionError(f"{len(found)} rows have {wanted}")
    return found[0]


def largest(rows, **wanted):
    return max(select(rows, **wanted), key=lambda row: row["bytes"])


def emulated(*options, **env):
    """The document of an emulated survey that has to succeed."""
    done = run(UMX, "survey", "--emulate", "--json", *options, **env)
    if done.returncode != 0:
        raise AssertionError(done.stderr + done.stdout[-2000:])
    return json.loads(done.stdout)


class WithFakeProbes(unittest.TestCase):
    """Installs a copy of umx in a folder whose probes are shell scripts."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="umx tree ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "bin").mkdir()
        (self.folder / "lib").symlink_to(BUILD / "lib")
        self.umx = Path(shutil.copy(UMX, self.folder / "bin"))

    def install(self, name, script, build="xnack-any"):
        """In `script`, `say KEY KIND [FIELDS]` writes a line about a row. $KINDS is the list."""
        file = self.folder / "bin" / f"umx-probe-{name}-{build}"
        file.write_text(f'''#!/bin/sh
cd "{self.folder}" || exit
KINDS=${{2#--kinds=}}
say() {{
    printf '{{"%s": {{"probe": "{name}", "build": "{build}", "xnack": false, ' "$1"
    printf '"basis": "modelled", "status": "ok", "kind": "%s"%s}}}}\\n' "$2" "$3"
}}
end() {{ echo '{{"end": true}}'; }}
{script}
''')
        file.chmod(0o755)
