"""Running the programs of the checks."""

import json
import re
import tempfile
from pathlib import Path

from support import SOURCE, TEST_BIN, UMX, run


def trace(program, *arguments, options=("--emulate",), xnack=0, stdin=None):
    """Returns the finished process and its document. Without --emulate among the options, the
    emulator is only the driver, and the trace sees what it would on hardware."""
    outer = [] if "--emulate" in options else [UMX, "emulate", "--"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trace.json")
        done = run(*outer, UMX, "trace", *options, "-o", file, "--", TEST_BIN / program, *arguments,
                   stdin=stdin, timeout=120, HSA_XNACK=xnack)
        return done, json.loads(file.read_text())


def marked(name):
    """The file and line that the comment `line: NAME` is on."""
    for source in (SOURCE / "tests/checks/programs").iterdir():
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if re.search(rf"// line: {name}$", line):
                return f"{source.name}:{number}"
    raise KeyError(name)
