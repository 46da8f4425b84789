"""The code has the layers that docs/internals/architecture.md draws."""

import re
import unittest
from pathlib import Path

import support
from support import BUILD, SOURCE, run

LAYERS = re.findall(r"^\| `((?:lib|probes)[\w/]*)` \|",
                    (SOURCE / "docs/internals/architecture.md").read_text(), re.MULTILINE)
EMULATOR = SOURCE / "lib/emu"
PRESENCE = EMULATOR / "emulator.h"
# The emulator reads names and sizes as the rest of umx does, and shares no rule of behaviour.
SHARED_WITH_EMULATOR = ("base/controls.h", "base/demangle.h", "base/spelling.h", "gpus/gpu_name.h",
                        "gpus/published.h", "gpus/specs.h", "journal/checker.h", "journal/writer.h")
WITHOUT_CIRCLES = ("alloc", "choose", "observe", "kfd", "queues", "memory", "device", "host",
                   "launch", "disassemble", "results", "report", "advise", "trace/model")


def depth(file):
    """The place in the tables of the nearest folder that holds a file."""
    folders = [str(folder) for folder in file.relative_to(SOURCE).parents]
    return LAYERS.index(next(folder for folder in folders if folder in LAYERS))


def sources():
    return [*SOURCE.glob("lib/**/*.[ch]*"), *SOURCE.glob("probes/**/*.[ch]*")]


def includes():
    for file in sources():
        for name in re.findall(r'^#include "(.*\.h(?:pp)?)"', file.read_text(), re.MULTILINE):
            header = next(path for folder in (file.parent, SOURCE / "lib", SOURCE / "probes")
                          if (path := folder / name).exists())
            if header != PRESENCE:
                yield file, name, header


def calls(objects):
    """For each object file, the others whose symbols it uses."""
    listing = run("nm", "--extern-only", "--portability", "--print-file-name", *objects).stdout
    symbols = re.findall(r"^(.*): (\S+) (\w)", listing, re.MULTILINE)
    owners = {name: Path(file) for file, name, kind in symbols if kind in "TDBR"}
    graph = {file: set() for file in objects}
    for file, name, kind in symbols:
        if kind == "U" and name in owners:
            graph[Path(file)].add(owners[name])
    return graph


def circle(graph):
    """The files that are left when all that start or end a chain of calls have been taken away."""
    left = set(graph)
    while ends := {file for file in left if not graph[file] & left or
                   not any(file in graph[other] for other in left)}:
        left -= ends
    return sorted(f"{file.parent.name}/{file.stem}" for file in left)


class Layers(unittest.TestCase):
    def test_includes_point_down_the_tables(self):
        for file, name, header in includes():
            with self.subTest(file=str(file.relative_to(SOURCE)), includes=name):
                if EMULATOR in file.parents and name in SHARED_WITH_EMULATOR:
                    continue
                self.assertEqual(EMULATOR in file.parents, EMULATOR in header.parents)
                self.assertLessEqual(depth(file), depth(header))

    def test_no_files_call_each_other_in_a_circle(self):
        for folder in WITHOUT_CIRCLES:
            with self.subTest(folder):
                objects = list(BUILD.glob(f"lib/*/CMakeFiles/*.dir/{folder}/*.o"))
                self.assertGreater(len(objects), 2)
                self.assertEqual(circle(calls(objects)), [])

    def test_only_a_main_function_turns_a_failure_into_an_exit(self):
        exiting = {str(file.relative_to(SOURCE)) for file in sources()
                   if re.search(r"\bexit_(with|if_failed)\(", file.read_text())}
        self.assertEqual({name for name in exiting if not name.startswith("lib/tools/cli/")},
                         {"lib/tools/options/options.c", "lib/tools/options/options.h",
                          "lib/tools/launch/supervise.c", "probes/harness/main.c"})

    def test_every_layer_exists(self):
        self.assertEqual([layer for layer in LAYERS if not (SOURCE / layer).is_dir()], [])


if __name__ == "__main__":
    support.main()
