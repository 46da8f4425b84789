"""The way from CUDA source to an emulated trace works as docs/guide/cuda.md shows it."""

import shutil
import unittest

import support
from cuda_support import follow_manual
from support import SOURCE


class Guide(unittest.TestCase):
    def test_with_no_gpu(self):
        if not shutil.which("hipify-perl"):
            self.skipTest("needs hipify-perl")
        folder = support.scratch(self)
        shutil.copy(SOURCE / "docs/examples/total.cu", folder)
        follow_manual(self, "With no GPU", folder)


if __name__ == "__main__":
    support.main()
