"""What a newer clang writes, on a runtime that may predate it."""

import support
from binary.workshop import arches
from doctor.trial import HIPCC, Trial


class NewerFormats(Trial):
    def test_versions_and_compression(self):
        second = self.kernel(HIPCC, "second", *arches("gfx90a"))
        newer = HIPCC if support.clang_release() >= 19 else "clang-19"
        for flags in (["-mcode-object-version=4"], ["-mcode-object-version=5"],
                      ["-mcode-object-version=6"],
                      ["-mcode-object-version=4", "--offload-compress"]):
            with self.subTest(flags):
                self.compare(self.link(self.kernel(newer, "first", *arches("gfx90a"), *flags),
                                       second))


if __name__ == "__main__":
    support.main()
