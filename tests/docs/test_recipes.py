"""The recipes for EasyBuild and Spack keep up with the build."""

import re
import unittest

import support

PACKAGE = support.SOURCE / "cmake" / "package"
PROJECT = (support.SOURCE / "CMakeLists.txt").read_text()
VERSION = re.search(r"project\(umx VERSION (\S+)", PROJECT)[1]
MANUAL = (support.SOURCE / "docs/guide/install.md").read_text()
SPACK = PACKAGE / "spack_repo/umx/packages/umx/package.py"


class Recipes(unittest.TestCase):
    def setUp(self):
        (self.easyconfig,) = PACKAGE.glob("*.eb")

    def test_the_easyconfig_is_of_this_version(self):
        self.assertTrue(self.easyconfig.name.startswith(f"umx-{VERSION}-"))
        self.assertIn(f"version = '{VERSION}'", self.easyconfig.read_text())
        self.assertIn(self.easyconfig.name, MANUAL)

    def test_they_set_only_documented_options(self):
        for recipe in (self.easyconfig, SPACK):
            options = set(re.findall(r"UMX_\w+", recipe.read_text()))
            self.assertIn("UMX_BUILD_TESTS", options)
            self.assertEqual({each for each in options if f"`{each}`" not in MANUAL}, set())

    def test_spack_takes_its_source_from_this_clone(self):
        steps = int(re.search(r"parents\[(\d+)]", SPACK.read_text())[1])
        self.assertEqual(SPACK.parents[steps], support.SOURCE)


if __name__ == "__main__":
    support.main()
