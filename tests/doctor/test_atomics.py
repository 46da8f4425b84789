"""umx inspect --atomics on kernels whose atomics are known."""

import os
from pathlib import Path

import support
from binary import forge
from binary.workshop import HEADERLESS, Workshop, arches

SUMS = {"void solver::sum<float>(float*)", "void solver::sum<double>(double*)"}


def names(listing, kind, target="gfx90a"):
    return {entry["name"] for file in listing["files"] for entry in file["atomics"]
            if entry[kind] and entry["target"] == target}


class Atomics(Workshop):
    def compile(self, name, *flags):
        return self.build(name, os.environ["UMX_HIPCC"], *HEADERLESS, *flags,
                          Path(__file__).with_name("atomics.hip"))

    def test_the_default_is_cas_loops(self):
        path = self.compile("safe.o", *arches("gfx90a", "gfx1030"))
        listing = self.inspect("--atomics", path)
        for target in ("gfx90a", "gfx1030"):
            self.assertEqual(names(listing, "hardware", target), set())
            self.assertEqual(names(listing, "cas", target), SUMS | {"out_of_line(double*)"})
            self.assertEqual(names(listing, "lds", target), {"in_lds"})
        self.assertEqual({entry["name"] for entry in listing["files"][0]["atomics"]
                          if not entry["kernel"]}, {"out_of_line(double*)"})
        only = self.inspect("--atomics", "--device", "MI250X", path)
        self.assertEqual({entry["target"] for entry in only["files"][0]["atomics"]}, {"gfx90a"})

    def test_the_unsafe_flag_is_found_in_a_dependency_and_when_compressed(self):
        flags = (*arches("gfx90a"), "-munsafe-fp-atomics")
        self.build("libdep.so", "cc", "-shared", self.compile("unsafe.o", *flags))
        top = self.build("libtop.so", "cc", "-shared", "-Wl,--no-as-needed,-rpath,$ORIGIN",
                         f"-L{self.folder}", "-ldep")
        plain = self.compile("unsafe.co", *flags, "--cuda-device-only").read_bytes()
        packed = self.write("packed.co", forge.compressed(plain, 3, "zlib"))
        for arguments in (["--libraries", top], [packed]):
            listing = self.inspect("--atomics", *arguments)
            self.assertEqual(names(listing, "hardware"), SUMS)
            self.assertEqual(names(listing, "cas") & SUMS, set())

    def test_what_cannot_be_searched_is_not_called_clean(self):
        path = self.compile("rdc.o", *arches("gfx90a"), "-fgpu-rdc")
        file = self.inspect("--atomics", path, status=3)["files"][0]
        self.assertEqual(file["unsearched"], {"gfx90a": "it is bitcode, not machine code"})
        screen = support.run(support.UMX, "inspect", "--atomics",
                             self.write("new.co", forge.bundle("gfx1399"))).stdout
        self.assertIn("does not know this target", screen)
        self.assertNotIn("none found", screen)


if __name__ == "__main__":
    support.main()
