"""Compiles the printed calls with the printed flags, runs them on the emulator in the printed
environment, and compares results and times with the advice. Prints the ratios."""

import shlex
from collections import defaultdict
from pathlib import Path

import support
from asking import WithFiles, advice, seconds_off_cpu, strategy
from support import TEST_BIN, UMX, run
from support.manual import assert_says, span

STEPS = Path(__file__).with_name("steps.hip")
USES = {"none": 0, "read": 1, "write": 2, "readwrite": 3}
WORKLOADS = [
    "--size 4MiB --steps 3 --cpu readwrite --gpu readwrite",
    "--size 6MiB --steps 2 --cpu write --gpu read --passes 3",
    "--size 16MiB --steps 2 --cpu read --gpu write --fraction 0.125",
    "--size 1MiB --steps 4 --cpu none --gpu read",
    "--size 4KiB --steps 5 --cpu write --gpu readwrite",
]


def statements(entry, *stages):
    calls = [call for stage in stages for call in entry["calls"][stage]]
    return "\n".join(f"CHECK({call[:-1]});" if call.startswith("hip") else call for call in calls)


def function(work, entry):
    gpu = USES[work["gpu"]] + 4 * bool(work["atomics"])
    return f"""[] {{
size_t bytes = {work["bytes"]};
trial t{{size_t(bytes * {work["fraction"]}), {USES[work["cpu"]]}, {gpu}, {work["passes"]:.0f}}};
{statements(entry, "allocate", "advise")}
t.fill(host, bytes);
{statements(entry, "before_first_step")}
for (int step = 0; step < {work["steps"]}; step++) {{
t.cpu_pass(host, t.cpu);
{statements(entry, "before_kernels")}
t.gpu_passes(device);
{statements(entry, "after_kernels")}
}}
{statements(entry, "after_last_step")}
t.finish(host);
{statements(entry, "free")}
}},
"""


def valid_in(options):
    document = advice(options)
    return [(document["workload"], entry) for entry in document["strategies"] if entry["valid"]]


def settings(entry):
    return dict(setting.split("=") for setting in entry["environment"])


def batches(cases):
    """The cases that can share a process. malloc memory keeps its mapping and advice when freed."""
    found = defaultdict(list)
    for number, (work, entry) in enumerate(cases):
        alone = entry["kind"].startswith("system") or (
            entry["host_kind"] == "registered" and work["bytes"] < 2**17)
        found[number if alone else tuple(entry["environment"])].append(number)
    return found.values()


def is_timed_alike(work, entry):
    """The emulator's clock misses a small pageable copy, which the CPU makes. With XNACK on, what a
    copy does to malloc memory differs by release, and from the published ROCm 5.3."""
    return entry["name"] != "copy-pageable" or (
        settings(entry)["HSA_XNACK"] == "0" and work["bytes"] >= 2**20)


class Emulated(WithFiles):
    def build(self, cases, flags):
        functions = "".join(function(*case) for case in cases)
        (self.folder / "cases.inc").write_text(f"void (*const cases[])() = {{{functions}}};\n")
        done = run("hipcc", "-O1", "-std=c++14", *flags, f"-I{self.folder}", STEPS, "-o",
                   self.folder / "steps", LD_LIBRARY_PATH="")
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / "steps"

    def outcomes(self, cases):
        """Yields (workload, strategy, wrong values, seconds) for each case."""
        by_flags = defaultdict(list)
        for case in cases:
            by_flags[tuple(case[1]["compiler_flags"])].append(case)
        for flags, built in by_flags.items():
            program = self.build(built, flags)
            for batch in batches(built):
                done = run(UMX, "emulate", "--", program, *batch, **settings(built[batch[0]][1]))
                lines = [line.split() for line in done.stdout.splitlines()]
                self.assertEqual((done.returncode, len(lines)), (0, len(batch)), done.stderr)
                for number, (wrong, seconds) in zip(batch, lines):
                    yield (*built[number], int(wrong), float(seconds))

    def test_every_valid_strategy_is_right_and_takes_its_time(self):
        cases = [case for options in WORKLOADS for mode in ("off", "on")
                 for case in valid_in(f"--target mi250x --xnack {mode} {options}")]
        times, ratios = defaultdict(list), []
        hip_5 = "HIP 5." in run(UMX, "info", "--emulate").stdout
        # ROCm 7 makes small copies with a kernel, which the adviser does not know.
        most, slack = (1.38, 1.06) if support.hip_release() >= (7, 0) else (1.26, 1.01)
        for work, entry, wrong, seconds in self.outcomes(cases):
            label = f"{work['bytes']} B, {entry['environment'][0]}"
            self.assertEqual(wrong, 0, f"{entry['name']}, {label}")
            if not is_timed_alike(work, entry):
                continue
            # The host's waits are not on the clock that events read.
            predicted = seconds_off_cpu(entry) - sum(
                term["seconds"] for term in entry["terms"] if term["what"].startswith("wait for"))
            if hip_5:
                predicted -= sum(term["seconds"] for term in entry["terms"]
                                 if "HIP 6" in term.get("assumption", ""))
            ratio = predicted / seconds
            print(f"{entry['name']}, {label}: {ratio:.2f}")
            with self.subTest(f"{entry['name']}, {label}"):
                self.assertLessEqual(round(ratio, 2), most)
            ratios.append(ratio)
            cpu = entry["seconds"] - seconds_off_cpu(entry)
            times[label].append((entry["seconds"], cpu + seconds))
        assert_says(self, "docs/reference/advise.md", f"is {span(ratios)} times the emulator's")
        for label, pairs in times.items():
            self.assertLessEqual(min(pairs)[1], slack * min(pair[1] for pair in pairs), label)

    def test_atomics_are_lost_exactly_where_it_says(self):
        options = "--target mi250x --xnack on --size 256KiB --steps 2"
        document = advice(options, "--atomics", "f32")
        flags = {"compiler_flags": document["strategies"][0]["compiler_flags"]}
        cases = [(document["workload"], {**entry, **flags}) for _, entry in valid_in(options)]
        self.assertEqual(
            {entry["name"] for _, entry, wrong, _ in self.outcomes(cases) if wrong},
            {entry["name"] for entry in document["strategies"] if not entry["valid"]})

    def test_the_flags_for_another_gpu_compile(self):
        cases = valid_in("--target mi100 --size 1MiB --atomics f32")
        program = self.build(cases, cases[0][1]["compiler_flags"])
        self.assertIn("gfx908", run(UMX, "inspect", program).stdout)

    def test_the_confirming_survey_runs_and_serves_as_a_profile(self):
        options = "--xnack on --size 4MiB --steps 9"
        managed = strategy(advice(f"--target mi250x {options}"), "managed")
        file = self.folder / "survey.json"
        done = run(UMX, *shlex.split(managed["confirm"])[1:], "--emulate", "--builds", "xnack-any",
                   "-o", file)
        self.assertEqual(done.returncode, 0, done.stderr)
        surveyed = strategy(advice(f"{options} --profile", file), "managed")
        self.assertAlmostEqual(surveyed["seconds"] / managed["seconds"], 1, delta=0.005)
        self.assertEqual({term["basis"] for term in surveyed["terms"] if term["part"] == "moves"},
                         {"modelled"})

    def test_real_traces_get_advice(self):
        def site(program, xnack, tracer=("trace", "--emulate")):
            file = self.folder / "trace.json"
            run(UMX, *tracer, "-o", file, "--", TEST_BIN / f"emu-{program}", HSA_XNACK=xnack)
            found = [site for site in advice("--trace", file)["sites"] if "best" in site][-1]
            return found["workload"], strategy(found, found["current"]), found["best"]

        work, now, best = site("managed_pingpong", 1)
        self.assertEqual((work["steps"], work["passes"]), (32, 1))
        self.assertEqual((now["name"], best), ("managed", "zero-copy"))
        work, now, best = site("managed_sweeps", 0)
        self.assertEqual((work["passes"], now["name"], best), (20, "managed", "copy-pinned"))
        work, now, best = site("managed_sum-unsafe", 1)
        self.assertEqual((now["cause"], best), ("lost-atomics", "zero-copy-coarse"))
        work, now, best = site("managed_sum", 1)
        self.assertEqual((work["atomics"], now["valid"]), (["int-add"], True))
        work, now, best = site("heap_to_kernel", 0)
        self.assertEqual((now["name"], now["cause"]), ("system", "fault"))

        as_on_hardware = ("emulate", "--", UMX, "trace")
        work, now, best = site("managed_sum-unsafe", 1, as_on_hardware)
        self.assertEqual((now["cause"], best), ("lost-atomics", "zero-copy-coarse"))
        work, now, best = site("managed_sum_coarse-unsafe", 0, as_on_hardware)
        self.assertEqual((now["name"], best), ("managed-prefetch-coarse", "managed-coarse"))

    def test_a_program_chooses_for_the_gpu_that_it_has(self):
        def choice(atomics, *options, **env):
            return run(UMX, "emulate", *options, "--", TEST_BIN / "chooser", 2**24, 1, atomics,
                       **env).stdout
        self.assertEqual(choice(0), "zero-copy\n")
        self.assertEqual(choice(4), "copy-pinned\n")
        self.assertEqual(choice(4, UMX_KINDS="managed,managed-coarse"), "managed-coarse\n")
        self.assertEqual(choice(0, UMX_KINDS="system", HSA_XNACK=1), "system\n")
        self.assertIn("No strategy", choice(0, UMX_KINDS="system"))
        self.assertEqual(choice(2, "--platform", "mi210", UMX_KINDS="managed"),
                         "managed-prefetch\n")
        self.assertIn("GPU", choice(0, UMX_BACKEND="host"))


if __name__ == "__main__":
    support.main()
