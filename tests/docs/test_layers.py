"""The code has the layers that docs/architecture.md draws."""

import re
import unittest

import support
from support import SOURCE

LAYERS = re.findall(r"^\| `((?:lib|probes)[\w/]*)` \|",
                    (SOURCE / "docs/architecture.md").read_text(), re.MULTILINE)
EMULATOR = SOURCE / "lib/emu"
PRESENCE = EMULATOR / "emulator.h"
# The emulator reads names and sizes as the rest of umx does, and shares no rule of behaviour.
SHARED_WITH_EMULATOR = ("base/controls.h", "base/spelling.h", "gpus/gpu_name.h", "journal/writer.h")


def depth(file):
    """The place in the tables of the nearest folder that holds a file."""
    folders = [str(folder) for folder in file.relative_to(SOURCE).parents]
    return LAYERS.index(next(folder for folder in folders if folder in LAYERS))


def includes():
    for file in [*SOURCE.glob("lib/**/*.[ch]*"), *SOURCE.glob("probes/**/*.[ch]*")]:
        for name in re.findall(r'^#include "(.*\.h(?:pp)?)"', file.read_text(), re.MULTILINE):
            header = next(path for folder in (file.parent, SOURCE / "lib", SOURCE / "probes")
                          if (path := folder / name).exists())
            if header != PRESENCE:
                yield file, name, header


class Layers(unittest.TestCase):
    def test_includes_point_down_the_tables(self):
        for file, name, header in includes():
            with self.subTest(file=str(file.relative_to(SOURCE)), includes=name):
                if EMULATOR in file.parents and name in SHARED_WITH_EMULATOR:
                    continue
                self.assertEqual(EMULATOR in file.parents, EMULATOR in header.parents)
                self.assertLessEqual(depth(file), depth(header))

    def test_every_layer_exists(self):
        self.assertEqual([layer for layer in LAYERS if not (SOURCE / layer).is_dir()], [])


if __name__ == "__main__":
    support.main()
