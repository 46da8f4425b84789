"""umx inspect on each format, written byte by byte."""

import random

import support
from binary import forge
from binary.workshop import Workshop

AMD = "amdgcn-amd-amdhsa"


def shapes(listing):
    return [[code["target"] for code in bundle["code_objects"]]
            for file in listing["files"] for bundle in file["bundles"]]


class Formats(Workshop):
    def test_any_mix_of_plain_and_compressed_bundles_is_listed_whole(self):
        chance = random.Random(4)
        pool = ["gfx90a:xnack+", "gfx90a:sramecc-:xnack-", "gfx942", "gfx1030", "gfx11-generic"]
        forms = [None] + [(version, method) for version in (1, 2, 3) for method in ("zlib", "zstd")]
        for _ in range(20):
            wanted = [chance.sample(pool, chance.randint(1, 5)) for _ in forms]
            chance.shuffle(forms)
            plain = [forge.bundle(*targets, align=chance.choice((1, 4096, 65536)))
                     for targets in wanted]
            parts = [forge.compressed(one, *form) if form else one
                     for one, form in zip(plain, forms)]
            section = chance.choice((b"".join(parts), forge.fatbin(*parts)))
            listing = self.inspect(self.write("mixed.so", forge.host({".hip_fatbin": section})))
            self.assertEqual(shapes(listing), wanted)
            self.assertEqual((listing["bundles"], listing["code_objects"]),
                             (len(wanted), sum(map(len, wanted))))
            self.assertCountEqual(listing["targets"], set(sum(wanted, [])))
            self.assertEqual([(one.get("version"), one.get("compression"), one["bytes"])
                              for one in listing["files"][0]["bundles"]],
                             [(*(form or (None, None)), len(part))
                              for form, part in zip(forms, parts)])

    def test_offload_images_of_both_versions(self):
        images = [(AMD, "gfx90a:xnack+", forge.code_object("gfx90a:xnack+")),
                  ("nvptx64-nvidia-cuda", "sm_80", b"cubin"), (AMD, "gfx942", forge.BITCODE)]
        for section in (b"".join(forge.offload([one]) for one in images), forge.offload(images, 2)):
            listing = self.inspect(self.write("omp", forge.host({".llvm.offloading": section})))
            self.assertEqual(shapes(listing), [["gfx90a:xnack+", "gfx942"]])
            self.assertEqual(listing["files"][0]["traits"], ["cuda"])

    def test_a_processor_newer_than_umx_keeps_its_label(self):
        self.assertEqual(shapes(self.inspect(self.write("a", forge.bundle("gfx1399")))),
                         [["gfx1399"]])
        bare = self.inspect(self.write("b", forge.code_object("gfx1399")))
        self.assertEqual((bare["bundles"], bare["targets"]), (0, ["gfx-mach-f0"]))

    def test_a_wrong_label_is_shown(self):
        wrong = forge.bundle_of([(f"hipv4-{AMD}--gfx90a", forge.code_object("gfx908"))])
        screen = support.run(support.UMX, "inspect", self.write("wrong.co", wrong)).stdout
        self.assertIn("mislabelled: it is gfx908", screen)

    def test_spirv_and_kpack(self):
        spirv = forge.bundle_of([("hip-spirv64-amd-amdhsa--amdgcnspirv", forge.SPIRV)])
        self.assertEqual(self.inspect(self.write("s", spirv))["targets"], ["amdgcnspirv"])
        paths = ["../.kpack/blas_@GFXARCH@.kpack", "x" * 40]
        file = self.inspect(self.write("split.so", forge.split_library(*paths)))["files"][0]
        self.assertEqual((file["traits"], file["kpack_paths"]), (["kpack"], paths))
        index = self.inspect(self.write("k.kpack", forge.kpack("gfx942", "gfx950")))
        self.assertEqual(index["targets"], ["gfx942", "gfx950"])

    def test_members_of_odd_sizes_and_long_names(self):
        members = {"i386.o": b"\x7fELF\1\1\1", "a_name_that_is_longer_than_sixteen.o":
                   forge.library(forge.bundle("gfx90a")), "b.co": forge.bundle("gfx942") + b"\0"}
        for name, contents in members.items():
            self.write(name, contents)
        for thin in (False, True):
            listing = self.inspect(self.write("lib.a", forge.archive(members, thin)))
            self.assertEqual([one["member"] for one in listing["files"][0]["bundles"]],
                             list(members)[1:])

    def test_a_folder_is_read_once_and_its_damage_is_listed(self):
        good = self.write("env/lib/libgood.so.1", forge.library(forge.bundle("gfx90a")))
        good.with_name("libgood.so").symlink_to(good.name)
        good.with_name("loop").symlink_to("..")
        self.write("env/readme.txt", "text")
        self.assertEqual(self.inspect(self.folder / "env")["code_objects"], 1)
        self.write("env/cut.so", good.read_bytes()[:-9])
        self.assertIn("cut.so: truncated", self.inspect(self.folder / "env", status=3)["errors"][0])

    def test_names_cannot_steer_the_terminal(self):
        name = "a\x1b]0;x\x07\u009b\u202eé.o"
        path = self.write(name, forge.archive({name: forge.bundle("gfx90a")}))
        screen = support.run(support.UMX, "inspect", "--all", path).stdout
        self.assertEqual(screen.count(r"a\x1b]0;x\x07\xc2\x9b\xe2\x80\xaeé.o"), 2, screen)


if __name__ == "__main__":
    support.main()
