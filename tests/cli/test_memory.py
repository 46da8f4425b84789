"""Without enough memory, a command gives its whole answer or none, and says why."""

import json
import re

import support
import traces
from binary import forge
from inputs import WithInputs
from support import TEST_BIN, require
from support.survey import require_rocm

REFUSER = TEST_BIN / "librefuse-allocation.so"


class Memory(WithInputs):
    def setUp(self):
        require(REFUSER, "the tests' programs")
        super().setUp()

    def refusing(self, line, number):
        return self.shell(f'LD_PRELOAD="$1" exec {line}', REFUSER, REFUSED_ALLOCATION=number,
                          UMX_BACKEND="host")

    def some_allocations(self, line, most):
        """The run with none refused; and numbers to refuse: the first, the last and a spread."""
        whole = self.refusing(line, 0)
        count = int(re.search(r"allocations: (\d+)", whole.stderr)[1])
        return whole, sorted({*range(1, min(count, 12)), count,
                              *range(1, count, count // most + 1)})

    def assert_no_answer(self, done, before):
        self.assertEqual((done.returncode, done.stdout), (3, ""), done.stderr)
        self.assertIn("out of memory", done.stderr)
        self.assertEqual(self.contents(), before)

    def test_any_allocation_of_any_command(self):
        for command in ("advise --trace trace.json", "advise --profile survey.json --size 1M",
                        "advise --target mi250x --size 1M --json", "report . --format html",
                        "report survey.json --json", "doctor --device mi250x .", "doctor --log log",
                        "inspect --all app", "info --sysroot ."):
            line = f"umx {command} -o out"
            self.save("out", b"old")  # The count depends on whether there is one.
            _, numbers = self.some_allocations(line, 30)
            self.save("out", b"old")
            before = self.contents()
            for number in numbers:
                with self.subTest(command, allocation=number):
                    self.assert_no_answer(self.refusing(line, number), before)

    def test_the_library_returns_its_status(self):
        self.save("zlib", forge.compressed(forge.bundle("gfx90a"), method="zlib"))
        for words in ("profile survey.json", "binary app", "binary zlib", "dump grün"):
            line = f'"{TEST_BIN}/library-reader" {words}'
            whole, numbers = self.some_allocations(line, 100)
            self.assertTrue(whole.stdout.endswith("\nok\n"), whole.stdout)
            failures = 0
            for number in numbers:
                with self.subTest(words, allocation=number):
                    done = self.refusing(line, number)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    if done.stdout.endswith("\nno-memory\n"):
                        failures += 1
                    else:
                        self.assertEqual(re.sub(r"0x\w+", "", done.stdout),
                                         re.sub(r"0x\w+", "", whole.stdout))
            self.assertGreater(failures, 0)

    def test_a_sweep_of_limits(self):
        traces.write(self.folder / "trace.json", 300)
        before = self.contents()
        for command in ("advise --trace trace.json --json", "report trace.json --json"):
            whole, statuses = self.shell(f"umx {command}"), set()
            for kib in range(8000, 60000, 500):
                done = self.shell(f"ulimit -v {kib}; exec umx {command}")
                statuses.add(done.returncode)
                if done.returncode == 0:
                    self.assertTrue(done.stdout == whole.stdout)
                    break
                if "umx: out of memory" in done.stderr or 3 in statuses:  # It could be loaded.
                    self.assert_no_answer(done, before)
            self.assertLessEqual({0, 3}, statuses)

    def test_a_runtime_that_does_not_fit_is_not_called_missing(self):
        require_rocm()
        before = self.contents()
        for command in ("info --emulate", "survey -o survey.json", "inspect --atomics app"):
            with self.subTest(command):
                self.assert_no_answer(self.shell(f"ulimit -v 30000; exec umx {command}"), before)
        self.assert_no_answer(self.shell("ulimit -v 2000000; exec umx info --emulate"), before)
        self.assertIn("address space", self.shell("ulimit -v 2000000; umx emulate true").stderr)

    def test_ten_thousand_sites_fit_in_200_mb(self):
        traces.write(self.folder / "trace.json", 10000)
        limit = f"ulimit -v {200 * 10**6 // 1024}"
        done = self.shell(f"{limit}; umx advise --trace trace.json --json | grep -c '^   \"keep\"'")
        self.assertEqual((done.stdout, done.stderr), ("10000\n", ""))
        done = self.shell(f"{limit}; umx report trace.json -o page.html")
        self.assertIn("10000 findings", done.stdout)

    def test_stacks_come_out_as_they_went_in(self):
        advice = json.loads(self.shell("umx advise --trace trace.json --json").stdout)
        self.assertEqual([entry["site"] for entry in advice["sites"]],
                         [traces.site(number) for number in range(3)])


if __name__ == "__main__":
    support.main()
