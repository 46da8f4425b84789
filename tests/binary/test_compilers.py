"""umx inspect on what clang 15 and 19 really write."""

import support
from binary.workshop import KERNEL, Workshop, arches


class Compilers(Workshop):
    def assert_holds(self, path, bundles, targets, container, form):
        listing = self.inspect(path)
        found = listing["files"][0]["bundles"]
        codes = [code for bundle in found for code in bundle["code_objects"]]
        self.assertEqual(listing["bundles"], bundles)
        self.assertCountEqual([code["target"] for code in codes], targets)
        self.assertEqual({bundle["container"] for bundle in found}, set(container.split()))
        self.assertEqual({code.get("version", code["format"]) for code in codes}, {form})
        self.assertFalse([code for code in codes if "built_for" in code])

    def test_libraries_and_archives(self):
        plain = self.kernel("clang-19", "a", *arches("gfx90a:xnack+", "gfx942"))
        packed = self.kernel("clang-19", "z", *arches("gfx1100"), "--offload-compress")
        library = self.build("mixed.so", "cc", "-shared", packed, plain)
        made = [library, self.folder / "stripped.so", self.folder / "a.a", self.folder / "thin.a"]
        support.run("llvm-objcopy-19", "--strip-sections", library, made[1])
        support.run("ar", "rcs", made[2], packed, plain)
        support.run("ar", "rcsT", made[3], packed, plain)
        for path in made:
            with self.subTest(path.name):
                self.assert_holds(path, 2, ["gfx1100", "gfx90a:xnack+", "gfx942"],
                                  "plain compressed", 5)
        support.run("objcopy", "--only-keep-debug", library, self.folder / "debug")
        self.assertEqual(self.inspect(self.folder / "debug")["files"][0]["traits"], ["debug-only"])

    def test_bare_code_objects_of_each_version(self):
        for version in (4, 5, 6):
            path = self.kernel("clang-19", "k", *arches("gfx90a:sramecc-:xnack+"),
                               f"-mcode-object-version={version}", "--cuda-device-only",
                               "--no-gpu-bundle-output")
            self.assert_holds(path, 0, ["gfx90a:sramecc-:xnack+"], "bare", version)
        old = self.kernel("clang-15", "old", *arches("gfx906"), "-mcode-object-version=3")
        self.assert_holds(old, 1, ["gfx906:sramecc+:xnack+"], "plain", 3)

    def test_generic_targets(self):
        targets = ["gfx11-generic", "gfx10-3-generic", "gfx9-generic:xnack-"]
        path = self.kernel("clang-19", "g", *arches(*targets), "-mcode-object-version=6")
        self.assert_holds(path, 1, targets, "plain", 6)

    def test_relocatable_device_code(self):
        targets = ["gfx90a:xnack-", "gfx942"]
        old = self.kernel("clang-19", "r", *arches(*targets), "-fgpu-rdc")
        self.assert_holds(old, 1, targets, "rdc", "bitcode")
        new = self.kernel("clang-19", "n", *arches(*targets), "-fgpu-rdc", "--offload-new-driver")
        self.assert_holds(new, 1, targets, "offload", "bitcode")
        linked = self.build("new.so", "clang-19", "--offload-link", "-shared", new)
        self.assert_holds(linked, 1, targets, "plain", 5)

    def test_openmp(self):
        targets = ["gfx90a:xnack+", "gfx942"]
        source = self.write("g.c", "int g;\n#pragma omp declare target(g)\n")
        unlinked = self.build("omp.o", "clang-19", "-fopenmp", *arches(*targets), "-nogpulib",
                              "-nogpuinc", "-fPIC", "-c", source)
        self.assert_holds(unlinked, 1, targets, "offload", "bitcode")
        linked = self.build("omp.so", "clang-19", "--offload-link", "-shared", unlinked)
        self.assert_holds(linked, 1, targets, "offload", 5)

    def test_files_without_amd_code(self):
        host = self.kernel("clang-19", "h", *arches("gfx90a"), "--cuda-host-only")
        self.assertEqual(self.inspect(host)["files"][0]["traits"], ["host-only"])
        cuda = self.build("cuda.o", "clang-19", "-x", "cuda", "--cuda-host-only", "-nocudainc",
                          "-nocudalib", "-DNAME=k", "-DhipLaunchKernel=cudaLaunchKernel", "-Xclang",
                          "-target-sdk-version=11.0", "-Xclang", "-fcuda-include-gpubinary",
                          "-Xclang", self.write("nv.bin", "stand-in"), "-c", KERNEL)
        self.assertEqual(self.inspect(cuda)["files"][0]["traits"], ["cuda"])


if __name__ == "__main__":
    support.main()
