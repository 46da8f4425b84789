"""The manual's way in works, and a trace says so when it has not seen OpenMP's work."""

import re
import subprocess
import unittest

import offloading
import support
from offloading import LLVM, build, trace
from support import SOURCE, UMX, manual, run

EXAMPLE = SOURCE / "docs/examples/smooth.c"
# The tracer's name for each number, and that of omp-tools.h.
NUMBERS = """
    ON_PARALLEL_BEGIN callback_parallel_begin ON_PARALLEL_END callback_parallel_end
    ON_TASK_CREATE callback_task_create ON_TASK_SCHEDULE callback_task_schedule
    ON_IMPLICIT_TASK callback_implicit_task ON_DEVICE_INITIALIZE callback_device_initialize
    ON_DEPENDENCES callback_dependences ON_SYNC_REGION callback_sync_region
    ON_TARGET callback_target_emi ON_DATA_OPERATION callback_target_data_op_emi
    ON_SUBMIT callback_target_submit_emi BEGIN scope_begin END scope_end
    DATA_ALLOCATE target_data_alloc DATA_TO target_data_transfer_to_device
    DATA_FROM target_data_transfer_from_device DATA_DELETE target_data_delete
    DATA_ASSOCIATE target_data_associate DATA_DISASSOCIATE target_data_disassociate
    DATA_ASYNCHRONOUS+1 target_data_alloc_async SYNC_TASKWAIT sync_region_taskwait
    SYNC_TASKGROUP sync_region_taskgroup SYNC_REDUCTION sync_region_reduction
    TASK_IS_TARGET task_target TASK_COMPLETE task_complete DEPEND_IN dependence_type_in
    DEPEND_SOURCE dependence_type_source DEPEND_SINK dependence_type_sink
    DEPEND_INOUTSET dependence_type_inoutset DEPEND_ALL_MEMORY dependence_type_out_all_memory
    """.split()


class Setup(unittest.TestCase):
    def setUp(self):
        offloading.require_compiler()
        self.folder = support.scratch(self)

    def test_the_commands_of_the_manual(self):
        page = (SOURCE / "docs/guide/openmp.md").read_text()
        block = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page)).replace("...\n", "")
        script = "\n".join(line[2:] for line in block.splitlines() if line.startswith("$ "))
        script = script.replace("./run", str(UMX)).replace("build/smooth", f"{self.folder}/smooth")
        done = subprocess.run(["bash", "-ec", script], cwd=SOURCE, env=support.environment(),
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(done.returncode, 0, done.stdout)
        manual.assert_prints(self, done.stdout,
                             [line for line in block.splitlines() if not line.startswith("$ ")])

    def test_both_fixes_work_as_they_are_printed(self):
        fix = trace(build(EXAMPLE, self.folder / "wrong", "-g"))[1]["findings"][0]["fix"]
        clause = re.search(r"map\(tofrom: .*?\)", fix)[0]
        update = re.search(r"`(target update .*?)`", fix)[1]
        text, given = EXAMPLE.read_text(), "target data map(to : field [0:n])"
        kept_mapped = text.replace(given, given.replace("data", "enter data"))
        for fixed in (text.replace(given, f"target data {clause}"),
                      kept_mapped.replace("    printf", f"#pragma omp {update}\n    printf")):
            (self.folder / "fixed.c").write_text(fixed)
            done, document = trace(build(self.folder / "fixed.c", self.folder / "fixed", "-g"))
            self.assertEqual(done.stdout, "field = 3\n")
            self.assertNotIn("error", [finding["severity"] for finding in document["findings"]])

    def test_the_numbers_are_those_of_the_tools_interface(self):
        header = (SOURCE / "lib/tracer/openmp/abi.h").read_text()
        self.assertEqual(len(re.findall(r"(?m)^ +OMPT_\w+ =", header)), len(NUMBERS) // 2)
        source = self.folder / "numbers.c"
        source.write_text(
            '#include <omp-tools.h>\n#define ompt_dependence umx_dependence\n'
            '#include "tracer/openmp/abi.h"\n'
            '_Static_assert(sizeof(struct umx_dependence) == sizeof(ompt_dependence_t), "");\n' +
            "".join(f'_Static_assert((int)OMPT_{ours} == (int)ompt_{theirs}, "{ours}");\n'
                    for ours, theirs in zip(NUMBERS[::2], NUMBERS[1::2])))
        done = run("clang-19", "-fsyntax-only", "-I", SOURCE / "lib", source)
        self.assertEqual(done.returncode, 0, done.stderr)

    def assert_unseen(self, traced, reason):
        done, document = traced
        self.assertNotEqual(document["coverage"]["extent"], "whole")
        self.assertIn(reason, " ".join(document["coverage"]["reasons"]))
        self.assertNotIn("No findings", done.stderr)

    def test_a_program_that_runs_on_the_cpu(self):
        program = build(EXAMPLE, self.folder / "other", processor="gfx908")
        self.assert_unseen(trace(program), "ran on the CPU")

    def test_a_runtime_that_does_not_report_and_a_program_without_lines(self):
        program = build(EXAMPLE, self.folder / "plain")
        self.assert_unseen(trace(program, OMP_TOOL="disabled"), "does not report its work")
        self.assert_unseen(trace(program, OMP_TARGET_OFFLOAD="disabled"), "ran on the CPU")
        _, document = trace(program)
        self.assertEqual([kernel["name"] for kernel in document["kernels"]], ["line 11 of main"])
        self.assertEqual([finding["id"] for finding in document["findings"]], ["wrong-map"])

    def test_a_library_that_is_opened_later(self):
        library = build(EXAMPLE, self.folder / "libsmooth.so", "-g", "-shared", "-fPIC",
                        "-Dmain=smooth")
        script = f"import ctypes; ctypes.CDLL({str(library)!r}).smooth()"
        _, document = trace("python3", "-c", script)
        self.assertEqual([(finding["id"], finding["kernel"]) for finding in document["findings"]],
                         [("wrong-map", "smooth.c:11 in smooth")])

    def test_a_program_for_the_cpu_alone_keeps_its_own_tool(self):
        source = self.folder / "tool.c"
        source.write_text('#include <stdio.h>\nvoid *ompt_start_tool(void) '
                          '{ puts("own tool"); return 0; }\n')
        host = self.folder / "host.c"
        host.write_text("int main(void) {\n#pragma omp parallel\n#pragma omp task\n;\n}\n")
        for arguments in (["-shared", "-fPIC", source, "-o", self.folder / "tool.so"],
                          ["-fopenmp", f"-L{LLVM}", host, "-o", self.folder / "host"]):
            self.assertEqual(run("clang-19", *arguments).returncode, 0)
        done, _ = trace(self.folder / "host", OMP_TOOL_LIBRARIES=self.folder / "tool.so")
        self.assertEqual((done.returncode, done.stdout), (0, "own tool\n"))


if __name__ == "__main__":
    support.main()
