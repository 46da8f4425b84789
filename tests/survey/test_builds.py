"""The gfx90a code of the probes, disassembled from the programs' own objects."""

import re
import shutil
import tempfile
import unittest
from pathlib import Path

import support
from support import BUILD, SOURCE, run
from support.survey import probe, require_rocm

TARGETS = {"xnack-any": {"gfx90a"}, "xnack+": {"gfx90a:xnack+"}, "xnack-": {"gfx90a:xnack-"},
           "xnack-both": {"gfx90a:xnack+", "gfx90a:xnack-"}}


def llvm_objdump():
    compiler = re.search(r"InstalledDir: (.*)", run("hipcc", "--version").stdout)
    candidates = [f"{compiler[1]}/llvm-objdump"] if compiler else []
    found = [path for path in map(shutil.which, ["llvm-objdump-15", *candidates]) if path]
    if not found:
        raise unittest.SkipTest("needs llvm-objdump")
    return found[0]


def kernels(stem, build):
    """Yields the name and the instructions of each kernel in each gfx90a code object."""
    objects = list((BUILD / "kernels" / f"{stem}-{build}").glob("*gfx90a*.out"))
    assert len(objects) == len(TARGETS[build]), objects
    for file in objects:
        listing = run(llvm_objdump(), "-d", "--mcpu=gfx90a", file).stdout
        for name, body in re.findall(r"<(_Z\w+)>:\n(.*?s_endpgm.*?)(?=\n\n|\Z)", listing, re.S):
            yield name, re.findall(r"^\t(\w+)", body, re.M)


class Code(unittest.TestCase):
    def setUp(self):
        require_rocm()

    def test_each_build_holds_its_targets(self):
        for build, targets in TARGETS.items():
            found = re.findall(rb"hipv4-amdgcn-amd-amdhsa--(gfx90a(?::xnack[+-])?)",
                               probe("atomics", build).read_bytes())
            self.assertEqual({target.decode() for target in found}, targets)

    def test_streams_keep_four_wide_accesses_in_flight(self):
        # kernel: loads before the first wait on memory, and stores
        expected = {"read_kernel": (4, 0), "write_kernel": (0, 4), "triad_kernel": (4, 2)}
        for build in TARGETS:
            found = [*kernels("stream", build), *kernels("zero_copy", build)]
            for part, (loads, stores) in expected.items():
                code = next(code for name, code in found if part in name)
                accesses = [word for word in code if re.match("(global|flat)_(load|store)", word)]
                self.assertLessEqual(set(accesses),
                                     {"global_load_dwordx4", "global_store_dwordx4"})
                self.assertGreaterEqual(accesses.count("global_store_dwordx4"), stores)
                runs = "".join("L" if word == "global_load_dwordx4" else " " for word in code
                               if word == "s_waitcnt" or "_load_dwordx4" in word)
                self.assertIn("L" * loads, runs, (build, part))

    def test_no_kernel_uses_scratch(self):
        for stem in ("stream", "zero_copy", "latency", "atomics", "atomics_unsafe"):
            found = list(kernels(stem, "xnack-any"))
            self.assertTrue(found)
            for name, code in found:
                self.assertNotRegex(" ".join(code), r"\b(buffer|scratch)_", name)

    def test_atomics_hold_the_intended_instruction_and_no_wave_reduction(self):
        # The numbers are those of ATOMIC_KERNEL.
        expected = {1: "global_atomic_add_f32", 11: "(global|flat)_atomic_add_f64",
                    2: "global_atomic_cmpswap", 12: "global_atomic_cmpswap_x2",
                    20: "global_atomic_add", 1001: "ds_add_f32", 1010: "ds_add_f64",
                    1011: "(ds|flat_atomic)_add_f64",
                    1002: "ds_cmpst_rtn_b32", 1012: "ds_cmpst_rtn_b64", 1103: "ds_min_f32",
                    1213: "ds_max_f64"}
        for build in TARGETS:
            found = [*kernels("atomics", build), *kernels("atomics_unsafe", build)]
            for number, instruction in expected.items():
                code = next(code for name, code in found if f"atomic_kernelILi{number}E" in name)
                atomics = {w for w in code if re.search("_atomic_|ds_(add|min|max|cmpst)", w)}
                self.assertEqual(len(atomics), 1, (number, atomics))
                self.assertRegex(atomics.pop(), f"^{instruction}$")
                self.assertEqual([w for w in code if re.search("mbcnt|bcnt1|readlane", w)], [])


class Targets(unittest.TestCase):
    def configure(self, folder, *options):
        require_rocm()
        return run("cmake", "-S", SOURCE, "-B", folder, "-G", "Unix Makefiles",
                   "-DUMX_BUILD_TESTS=OFF", "-DUMX_WITH_CUDA=OFF", *options)

    def test_detected_gpus_are_added_and_one_without_xnack_gets_one_build(self):
        with tempfile.TemporaryDirectory() as folder:
            for number, version in enumerate((0, 100300, 90008, 990000)):
                node = Path(folder, "sys/class/kfd/kfd/topology/nodes", str(number))
                node.mkdir(parents=True)
                (node / "properties").write_text(f"simd_count 1\ngfx_target_version {version}\n")
            done = self.configure(folder, f"-DUMX_SYSROOT={folder}")
            usual = ["gfx90a"] + ["gfx942"] * (support.hip_release() >= (6, 0))
            self.assertIn(f"HIP probes for {';'.join(usual)};gfx1030;gfx908\n", done.stdout)
            self.assertIn("gfx9900", done.stderr)
            for build, targets in (("xnack-any", [*usual, "gfx1030", "gfx908"]),
                                   ("xnack+", [f"{name}:xnack+" for name in (*usual, "gfx908")])):
                rules = Path(folder, f"probes/CMakeFiles/kernels-stream-{build}.dir/build.make")
                self.assertEqual(re.findall(r"--offload-arch=(\S+)", rules.read_text()), targets)

    def test_an_unknown_target_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            done = self.configure(folder, "-DUMX_GPU_TARGETS=gfx90a,mi250")
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("'mi250'", done.stderr)


if __name__ == "__main__":
    support.main()
