"""Every compiler flag that umx prints is one that a real compiler takes."""

import json
import re
import shlex
import shutil
import unittest

import support
from binary import forge
from binary.workshop import HEADERLESS, KERNEL, Workshop, arches
from support import SOURCE, UMX, run

FLAG = re.compile(r"(?<![\w-])(?:-[fm][a-z]+(?:-[a-z]+)+|-gline[a-z-]+|-fopenmp"
                  r"|--(?:no-)?(?:offload|amdgpu)-[a-z-]+)=?")
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
VALUES = {"--offload-arch": "--offload-arch=gfx90a", "--offload-arch=": "--offload-arch=gfx90a",
          "--amdgpu-target=": "--amdgpu-target=gfx90a", "-fopenmp": "-fopenmp=libomp",
          "-mprintf-kind=": "-mprintf-kind=buffered",
          "-mcode-object-version": "-mcode-object-version=4",
          "-mcode-object-version=": "-mcode-object-version=4"}
# The oldest clang of those that umx is tested with that has the flag or the processor.
SINCE = {"--no-offload-compress": 19, "-fatomic-fine-grained-memory": 22,
         "-mprintf-kind=buffered": 19, "-fopenmp-target-jit": 19,
         "-fatomic-ignore-denormal-mode": 22, "--offload-arch=gfx942": 19}


def flags_in_the_source():
    files = [*SOURCE.glob("lib/**/*.[ch]"), *SOURCE.glob("probes/**/*.[ch]")]
    return {flag for file in files for text in STRING.findall(file.read_text())
            for flag in FLAG.findall(text)}


class Flags(Workshop):
    def compiler_for(self, flags):
        """The build's own compiler if it is new enough, or else Debian's clang that is."""
        needed = max(SINCE.get(flag.split(":")[0], 15) for flag in flags)
        return "hipcc" if support.clang_release() >= needed else f"clang-{needed}"

    def compile(self, *flags):
        target = () if any("gfx" in flag for flag in flags) else arches("gfx90a")
        return self.kernel(self.compiler_for(flags), "k", *target, *flags)

    def test_each_flag_in_a_message(self):
        flags = flags_in_the_source()
        self.assertLessEqual({"-munsafe-fp-atomics", "-fatomic-fine-grained-memory"}, flags)
        for flag in sorted({VALUES.get(flag, flag) for flag in flags}):
            # It is printed for hipcc alone, and a plain clang has never had it.
            if flag.startswith("--amdgpu-target") and "HIP version" not in self.version():
                continue
            with self.subTest(flag):
                self.compile(flag, "-Werror=unknown-argument")

    def version(self):
        return run("hipcc", "--version").stdout

    def test_the_advice_for_each_gpu(self):
        printed = set()
        for target in ("mi100", "mi210", "mi250x", "mi300a", "mi300x", "rdna3"):
            for xnack in ("off", "on"):
                done = run(UMX, "advise", "--json", "--target", target, "--xnack", xnack, "--size",
                           "1GiB", "--cpu", "write", "--gpu", "readwrite", "--atomics", "f32",
                           "--keep-allocator")
                printed |= set(re.findall(r'"compiler_flags": (\[.*?\])', done.stdout, re.S))
        lists = {tuple(json.loads(text)) for text in printed}
        self.assertEqual({flags[0].split("=")[1].split(":")[0] for flags in lists},
                         {"gfx908", "gfx90a", "gfx942", "gfx1100"})
        for flags in sorted(lists):
            with self.subTest(flags):
                self.assertEqual(self.inspect(self.compile(*flags))["targets"],
                                 [flags[0].split("=")[1]])

    def test_the_doctors_rebuild_cures(self):
        device = ("--device", "gfx90a:sramecc+:xnack-", "--device", "gfx1030", "--rocm", "7.2")
        answer = self.doctor(*device, self.write("app", forge.library(forge.bundle("gfx908"))))
        command, = [piece["command"] for piece in answer["advice"]
                    if piece.get("command", "").startswith("hipcc")]
        rebuilt = self.build("k.o", *shlex.split(command)[:-1], *HEADERLESS, "-DNAME=k", KERNEL)
        self.assert_answer(self.doctor(*device, rebuilt), "runs", "none")

    def test_the_manuals_table_of_atomics(self):
        page = (SOURCE / "docs/reference/rocm.md").read_text()
        table = re.search(r"(?ms)^\| Written as .*?\n$", page)[0]
        heading, _, *rows = [[cell.strip(" `*") for cell in line.split("|")[1:-1]]
                             for line in table.splitlines()]
        ours = f"clang {support.clang_release()}, HIP {support.hip_release()[0]}."
        columns = [number for number, name in enumerate(heading) if name.startswith(ours)]
        if not columns:
            self.skipTest(f"the table has no column for {ours}x")
        for call, flags, cell in ((row[0], row[1], row[columns[0]]) for row in rows):
            order = ", __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT" if call[0] == "_" else ""
            source = self.write("add.hip", "#include <hip/hip_runtime.h>\n__global__ void "
                                f"add(double *p) {{ {call}(p + threadIdx.x, 1.0{order}); }}\n")
            done = run("hipcc", *arches("gfx90a"), *flags.split(), "--cuda-device-only", "-S",
                       source, "-o", self.folder / "add.s")
            built = "no such flag" if "unknown argument" in done.stderr else {
                "add": "hardware", "cmpswap": "CAS"}[
                    re.search("_atomic_([a-z]+)", (self.folder / "add.s").read_text())[1]]
            self.assertEqual(built, cell, (call, flags))

    def test_the_advice_for_nvidia(self):
        if not shutil.which("nvcc"):
            raise unittest.SkipTest("needs a CUDA toolkit")
        profile = SOURCE / "docs/examples/survey-nvidia.json"
        done = run(UMX, "advise", "--json", "--profile", profile,
                   "--size", "1GiB", "--cpu", "write", "--gpu", "read")
        flags = json.loads(re.search(r'"compiler_flags": (\[.*?\])', done.stdout, re.S)[1])
        self.assertRegex(flags[0], "^-arch=sm_")
        self.build("k.ptx", "nvcc", *flags, "-ptx", self.write("k.cu", "__global__ void k() {}"))


if __name__ == "__main__":
    support.main()
