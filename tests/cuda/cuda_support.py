"""What the tests of CUDA traces share."""

import json
import os
import re
import tempfile
from pathlib import Path

from support import SOURCE, UMX, run
from support.manual import assert_prints

HERE = Path(__file__).resolve().parent


def trace(*command, options=(), **env):
    """Returns the finished process and its document."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "trace.json")
        done = run(UMX, "trace", *options, "-o", file, "--", *command, timeout=50, **env)
        assert file.exists(), done.stderr
        return done, json.loads(file.read_text())


def advise(document, target, *options):
    done = run(UMX, "advise", "--trace", "-", "--target", target, "--json", *options,
               stdin=json.dumps(document))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def changes(advice):
    """The sites of each change of the port, by its id."""
    return {change["id"]: set(change["sites"]) for change in advice["summary"]["port"]["changes"]}


def findings(document):
    """Their ids, with a ? after those that are only possible."""
    return sorted(finding["id"] + "?" * (finding["certainty"] == "possible")
                  for finding in document["findings"])


def marked_sites(source):
    """The places that the comments `// site: NAME` mark, by name."""
    lines = enumerate((HERE / source).read_text().splitlines(), 1)
    return {mark[1]: f"{source}:{number}" for number, line in lines
            if (mark := re.search(r"// site: (\w+)", line))}


def follow_manual(test, section, folder):
    """Runs the commands of a section of docs/guide/cuda.md, and checks the lines that it shows."""
    page = (SOURCE / "docs/guide/cuda.md").read_text()
    text = page.split(f"\n## {section}\n")[1].split("\n## ")[0]
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    sessions = re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]
    test.assertTrue(sessions)
    for command, *shown in map(str.splitlines, sessions):
        done = run("sh", "-c", f'cd "$0" && {command}', folder,
                   PATH=f"{UMX.parent}:{os.environ['PATH']}")
        test.assertEqual(done.returncode, 0, done.stderr)
        assert_prints(test, done.stdout + done.stderr, [line for line in shown if line != "..."])
