"""Each lab on the emulator, from a hand-out: its sheet, its check, its fixes and some non-fixes."""

import os
import re
import unittest

import coursework
import support
from coursework import LABS, blocks, commands, patched, replaced

# The solutions show the output of ROCm 5.2, and say what later releases print in place of these.
ONLY_ON_ROCM_5 = "hipErrorNoBinaryForGpu|^Memory access fault"


def steady(line):
    """A line of output without what changes from run to run."""
    return re.sub(r"0x[0-9a-f]+", "0x", line).rstrip()


class Lab:
    name = ""
    starter = ""
    flags = ""      # with which the check builds the starter
    failing = []    # the commands of the sheet that are meant to fail, besides the check
    complaint = ""  # what the check says of the starter
    # Each is what the check says, and then the (old, new) edits that make it from the solution.
    non_fixes = {}

    @classmethod
    def setUpClass(cls):
        coursework.require_tools()
        cls.folder = coursework.hand_out(cls) / cls.name
        cls.answers = LABS / "solutions" / f"{cls.name}.md"
        cls.solution = LABS / "solutions" / cls.starter
        cls.fix, *others = blocks(cls.answers, "diff")
        text = cls.solution.read_text()
        variants = [text] + [patched(text, diff) for diff in others]
        variants += [replaced(text, *edits) for _, *edits in cls.non_fixes.values()]
        cls.solution_file, *files = cls.prepare(variants)
        cls.other_fixes, cls.non_fix_files = files[:len(others)], files[len(others):]
        sheet = commands(cls.folder / "README.md")
        steps = coursework.follow(sheet + commands(cls.answers), cls.folder, UMX_EMU_THREADS=1)
        cls.sheet_steps, cls.answer_steps = steps[:len(sheet)], steps[len(sheet):]

    @classmethod
    def prepare(cls, variants):
        """Returns a file for the check to judge for the solution and each variant of it."""
        (cls.folder / "variants.hip").write_text(coursework.one_program(variants))
        built = coursework.shell("source ../kit/setup.sh && hipcc --offload-arch=gfx90a -O2 "
                                 f"{cls.flags} variants.hip -o variants", cls.folder)
        assert built.returncode == 0, built.stdout
        names = [f"variant-{number}" for number in range(len(variants))]
        for name in names:
            os.link(cls.folder / "variants", cls.folder / name)
        return names

    def check(self, file):
        """The runtime's settings are two that sites make, and that must not change a verdict."""
        return coursework.shell('./check "$FILE"', self.folder, FILE=file, HIP_HOST_COHERENT=1,
                                HSA_ENABLE_SDMA=0)

    def assert_passes(self, file):
        checked = self.check(file)
        self.assertEqual(checked.returncode, 0, checked.stdout)
        self.assertRegex(checked.stdout, rf"\nPASS  Lab {self.name[0]}\n$")

    def assert_rejected(self, status, output, complaint):
        self.assertEqual(status, 1, output)
        self.assertRegex(" ".join(output.split()), complaint)
        self.assertRegex(output, r"(?m)^FAIL  .+\n +Hint: \S")

    def test_the_commands_of_the_sheet_work(self):
        failed = [step for step in self.sheet_steps if step[1] != 0 and step[0] != "./check"]
        self.assertEqual([command for command, _, _ in failed], self.failing, failed)
        for command, _, output in self.sheet_steps:
            self.assertNotRegex(output, "command not found|No such file|Usage:|: warning:", command)

    def test_the_commands_of_the_solution_work(self):
        self.assertEqual([step for step in self.answer_steps if step[1] != 0], [])

    def test_the_output_shown_is_real(self):
        seen = {steady(line) for _, _, output in self.sheet_steps + self.answer_steps
                for line in output.splitlines()}
        shown = "".join(blocks(self.answers, "text")).splitlines()
        self.assertTrue(shown)
        if support.hip_release() != (5, 2):
            shown = [line for line in shown if not re.search(ONLY_ON_ROCM_5, line)]
        self.assertEqual([line for line in shown if steady(line) not in seen | {"..."}], [])

    def test_the_starter_fails_for_the_intended_reason(self):
        (status, output), = [step[1:] for step in self.sheet_steps if step[0] == "./check"]
        self.assert_rejected(status, output, self.complaint)

    def test_the_solution_passes(self):
        self.assertEqual(patched((self.folder / self.starter).read_text(), self.fix),
                         self.solution.read_text())
        self.assert_passes(self.solution_file)

    def test_the_other_fixes_pass(self):
        self.assertTrue(self.other_fixes)
        for file in self.other_fixes:
            with self.subTest(file):
                self.assert_passes(file)

    def test_non_fixes_are_rejected(self):
        for (name, (complaint, *_)), file in zip(self.non_fixes.items(), self.non_fix_files):
            with self.subTest(name):
                checked = self.check(file)
                self.assert_rejected(checked.returncode, checked.stdout, complaint)


WRONG = "the result should be"
IDLE = "kernels touched .* the GPU has to do the work"


class Allocators(Lab, unittest.TestCase):
    name, starter = "1-allocators", "grow.hip"
    failing = ["HSA_XNACK=0 gpu ./grow"]
    complaint = "pageable host memory.* FAIL XNACK off.* Hint: .*cannot reach"
    non_fixes = {
        "no prefetch": ["FAIL XNACK off: traffic on the link",
                        ("OK(hipMemPrefetchAsync(field, bytes, 0));", "")],
        "the steps on the CPU": [IDLE, ("grow<<<n / 256, 256>>>(field, rates);",
                                        "for (size_t i = 0; i < n; i++) "
                                        "field[i] += rates[i / 256 % 16];")],
        "a printed number": [WRONG, ('"result=%ld\\n", sum', '"result=445644800\\n"')],
        "a smaller problem": [WRONG, ("argument(argc, argv, 1, 8) * MiB", "MiB")],
        "XNACK forced on": ["changed the mode",
                            ("lab_start();", 'setenv("HSA_XNACK", "1", 1); lab_start();')],
    }


class NoBinary(Lab, unittest.TestCase):
    name, starter = "2-no-binary", "build.sh"
    failing = [
        "HSA_XNACK=0 AMD_LOG_LEVEL=1 gpu ./plus",
        "hipcc --offload-arch=${GPU_ARCH} --offload-arch=${GPU_ARCH}:xnack+ hello.hip -o mixed",
        'for ticket in a b c; do echo "== $ticket"; umx doctor --log tickets/$ticket.log; done',
        "HSA_XNACK=0 gpu ./app",
        "HSA_XNACK=1 gpu ./app",
        "HSA_XNACK=0 umx doctor --device $GPU_ARCH ./app",
        "umx doctor --device mi300a both",
    ]
    complaint = "FAIL XNACK off.* Hint: Every source file"
    non_fixes = {
        "no MI100 code in the library": ["libsolver.so.* FAIL MI100",
                                         ("compile -fPIC", "hipcc --offload-arch=gfx90a -fPIC")],
    }

    @classmethod
    def prepare(cls, variants):
        names = [f"variant-{number}.sh" for number in range(len(variants))]
        for name, text in zip(names, variants):
            (cls.folder / name).write_text(text)
        return names

    def test_the_tickets_have_the_causes_that_the_solution_gives(self):
        output, = [output for command, _, output in self.sheet_steps if "tickets/" in command]
        self.assertEqual(re.findall(r"Verdict: fails \((.*)\)", output),
                         ["processor-missing", "override-mismatch", "not-enough-information"])


class VanishingSum(Lab, unittest.TestCase):
    name, starter, flags = "3-vanishing-sum", "tally.hip", "-munsafe-fp-atomics"
    complaint = "512 of .* hit fine-grained memory .* in what unit"
    advice = "OK(hipMemAdvise(total, sizeof *total, hipMemAdviseSetCoarseGrain, 0));"
    non_fixes = {
        "only the cells": ["What is the grain of the total", (advice, "")],
        "a race": ["Is each update still atomic",
                   ("atomicAdd(total, (double)energy[i]);", "*total += energy[i];")],
        "one sum printed twice": ["still vanishes", (advice, ""),
                                  ("in_cells, *total", "in_cells, in_cells")],
        "all in one cell": ["not every cell was hit", ("i / 4 % cells", "0")],
        "one page of cells": [WRONG, ("argument(argc, argv, 1, 512)", "512")],
        "the sums on the CPU": [IDLE, (
            "deposit<<<particles / 256, 256>>>(energy, cell, cells, total);",
            "for (int i = 0; i < particles; i++) "
            "cell[i / 4 % cells] += energy[i], *total += energy[i];")],
    }


class BreakEven(Lab, unittest.TestCase):
    name, starter = "4-break-even", "search.hip"
    complaint = "FAIL plain.* stride 1,.* and the limit is"
    choice = "Strategy strategy = choose(job);"
    non_fixes = {
        "always copy": ["FAIL plain.* stride (32|64),", (choice, "Strategy strategy = COPY;")],
        "always zero-copy": ["FAIL plain.* stride 1,", (choice, "Strategy strategy = ZERO_COPY;")],
        "links ignored": ["FAIL linked", ("if (job.linked)", "if (false)")],
        "by the stride alone": ["FAIL plain.* stride 4,", (
            choice, "Strategy strategy = job.stride < 32 ? COPY : ZERO_COPY;")],
        "the table built in HBM": ["never crossed the link",
                                   (choice, "Strategy strategy = ZERO_COPY;"),
                                   (": hipHostMalloc(&table", ": hipMalloc(&table"),
                                   ("hipHostFree(table)", "hipFree(table)")],
        "fewer passes": [WRONG, (choice, "job.passes = 1; " + choice)],
    }


class PingPong(Lab, unittest.TestCase):
    name, starter = "5-ping-pong", "heat.hip"
    complaint = "FAIL a field .* that fits.* The whole field goes back"
    non_fixes = {
        "false sharing left": ["A part of the field goes back", (
            "volatile long steps_done = 0;\n"
            "    int *field = (int *)aligned_alloc(2 * MiB, bytes + 2 * MiB);",
            "int *field = (int *)aligned_alloc(2 * MiB, bytes + 2 * MiB) + 1024;"
            "volatile long &steps_done = *(long *)(field - 1024);"), ("free(field);", "")],
        "oversubscription left": ["Each sweep evicts", ("if (bytes > room)", "if (false)")],
        "all on the host": ["It fits in HBM", ("room = room_in_hbm()", "room = 0")],
        "no cooling": [WRONG, ("cool<<<n / 256, 256>>>(field);", "")],
    }


class Port(Lab, unittest.TestCase):
    name, starter, flags = "6-port", "port.hip", "-munsafe-fp-atomics"
    failing = ["HSA_XNACK=0 trace -o off.json -- ./port"]
    complaint = "pageable host memory.* FAIL XNACK off.* Look inside its arguments"
    non_fixes = {
        "the mailbox left": ["never saw the answer", (" | hipHostMallocCoherent", "")],
        "the sum left": ["hit fine-grained memory", (
            "OK(hipMemAdvise(sum, sizeof *sum, hipMemAdviseSetCoarseGrain, 0));", "")],
        "the samples left": ["samples cross it in every step",
                             ("OK(hipMemPrefetchAsync(problem.samples, bytes, 0));", "")],
        "the frees left": ["findings: leak wrong-free", ("OK(hipFree(sum));", ""),
                           ("hipHostFree(mailbox)", "hipFree(mailbox)")],
    }


class Races(Lab, unittest.TestCase):
    name, starter = "7-races", "feed.hip"
    complaint = "FAIL .* still copies"
    wait = "(totals, batch);\n        finish();"
    non_fixes = {
        "a sleep": ["findings: missing-sync", (wait, "(totals, batch); usleep(20000);")],
        "one wait at the end": ["findings: missing-sync", (wait, "(totals, batch);"),
                                ("long sum = 0;", "finish(); long sum = 0;")],
    }


if __name__ == "__main__":
    support.main()
