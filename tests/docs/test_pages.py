"""The manual covers the commands, and its links lead somewhere."""

import re
import unittest

import support
from support import SOURCE, TEST_BIN, UMX, run

README = SOURCE / "README.md"
PAGES = [README, *sorted((SOURCE / "docs").rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```|^    [^\n]*", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)]


class Pages(unittest.TestCase):
    def test_links(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = README.read_text().split("## Pages")[1]
        for part in ("guide", "reference", "internals"):
            for page in (SOURCE / "docs" / part).iterdir():
                self.assertIn(f"](docs/{part}/{page.name})", listed)

    def test_the_timing_page_shows_the_cost_models_figures(self):
        printed = re.findall(r"(?m)^\|.*", run(TEST_BIN / "test-emu-cost").stdout)
        shown = re.findall(r"(?m)^\|.* [\d.]+ / [\d.]+ \|$",
                           (SOURCE / "docs/internals/timing.md").read_text())
        self.assertTrue(shown)
        self.assertEqual(printed, shown)

    def test_each_command_has_a_page_that_names_its_options(self):
        common = {"--help", "--json", "--output"}
        emulator = set(re.findall(r"--[\w-]+", run(UMX, "emulate", "--help").stdout))
        commands = re.findall(r"^  (\w+)  ", run(UMX, "--help").stdout, re.MULTILINE)
        self.assertIn("trace", commands)
        for command in commands:
            with self.subTest(command):
                link = re.search(rf"\[{command}\]\((docs/[\w./]+)\)", README.read_text())
                page = SOURCE / link[1]
                options = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)",
                                         run(UMX, command, "--help").stdout, re.MULTILINE))
                excused = common | (set() if command == "emulate" else emulator)
                self.assertEqual(options - excused - set(re.findall(r"--[\w-]+", page.read_text())),
                                 set())


if __name__ == "__main__":
    support.main()
