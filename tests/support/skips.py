"""Fails if CTest skipped a test for a reason that was not expected.

Usage: skips.py JUNIT_FILE [PATTERN]...    each PATTERN is a regular expression for a reason
"""

import re
import sys
from xml.etree import ElementTree

# As unittest, the Check suites and umx_skipped() print it.
REASON = re.compile(r"""(?m)(?:^| \.\.\. )skipped(?: ['"]|: )(.*?)['"]?$""")


def skips(report):
    """Yields the test and the reason of each skip."""
    for case in ElementTree.parse(report).iter("testcase"):
        if case.get("status") in ("notrun", "disabled"):
            for reason in sorted(set(REASON.findall(case.findtext("system-out", "")))) or [""]:
                yield case.get("name"), reason or "(no reason given)"


def main(report, *patterns):
    unexpected = 0
    for name, reason in skips(report):
        expected = any(re.search(pattern, reason) for pattern in patterns)
        print(f"{'expected' if expected else 'UNEXPECTED'} skip in {name}: {reason}")
        unexpected += not expected
    return int(unexpected > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
