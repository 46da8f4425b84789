"""Running `umx trace` for the tests."""

import json
import re
import tempfile
from pathlib import Path

from support import HIPCC, SOURCE, TEST_BIN, UMX, run


def trace(program, *arguments, xnack=0, options=("--emulate",), **env):
    """Returns the finished process and its document. Without --emulate among the options, the
    emulator is only the driver, and the trace sees what it would on hardware."""
    outer = [] if "--emulate" in options else [UMX, "emulate", "--"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trace.json")
        done = run(*outer, UMX, "trace", *options, "-o", file, "--", TEST_BIN / program, *arguments,
                   HSA_XNACK=xnack, **env)
        assert file.exists(), done.stderr
        return done, json.loads(file.read_text())


def only(items, **wanted):
    """The one item that has these keys and values."""
    found = [item for item in items if wanted.items() <= item.items()]
    assert len(found) == 1, (wanted, items)
    return found[0]


def build_fixable(program, *flags):
    """Compiles programs/fixable.hip. A runtime's own libraries may be found only at its start."""
    built = run(HIPCC, *flags, "-Wl,--allow-shlib-undefined", "-o", program,
                SOURCE / "tests/trace/programs/fixable.hip")
    assert built.returncode == 0, built.stderr
    return program


def hip_library():
    """The path of the HIP runtime that the test programs load."""
    return re.search(r"libamdhip64\S* => (\S+)", run("ldd", TEST_BIN / "traced-calls").stdout)[1]


def findings(document):
    """Their ids, with a ? after those that are only possible."""
    return [finding["id"] + {"confirmed": "", "possible": "?"}[finding["certainty"]]
            for finding in document["findings"]]


def marked_site(program, scenario):
    """Where a comment in the source says that the scenario's finding was allocated, or None."""
    source = SOURCE / "tests/trace/programs" / (program.split("-")[0] + ".hip")
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if re.search(rf"// site:.* {scenario}\b", line):
            return f"{source.name}:{number}"
    return None
