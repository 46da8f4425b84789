"""Whole programs under the emulator, watched from outside: output, messages and exit status."""

import csv
import re
import shutil
import signal
import sys
import unittest
from pathlib import Path

import support

ROCR_FAULT = "Memory access fault by GPU node-1"


def emulate(*command, **env):
    result = support.run(*command, timeout=120, LD_PRELOAD=support.EMULATOR, **env)
    result.stderr = support.without_chatter(result.stderr)
    return result


def ended_by_fault(result):
    """The programs exit with 2 when a call fails."""
    if support.survives_gpu_faults():
        return result.returncode == 2 and "umx-emu: kernel" in result.stderr
    return result.returncode == -signal.SIGABRT and ROCR_FAULT in result.stderr


def built(name):
    path = support.TEST_BIN / f"emu-{name}"
    support.require(path, "hipcc")
    return path


def installed(name):
    if not shutil.which(name):
        raise unittest.SkipTest(f"needs {name}")
    return name


def cases():
    with open(Path(__file__).parent / "programs" / "expected.tsv") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def run_case(case):
    program = built(case["case"] + ("" if case["flags"] == "-" else "-unsafe"))
    return emulate(program, HSA_XNACK=case["xnack"])


def ending_of(result):
    """How a run ended, in the words of expected.tsv if it ended cleanly."""
    if ended_by_fault(result):
        return "fault"
    return repr(result) if result.returncode or result.stderr else result.stdout.strip()


def statistics(name, xnack):
    """The table that a program prints at its exit, as {kernel: {column: text}}."""
    result = emulate(built(name), HSA_XNACK=xnack, UMX_EMU_STATS=1)
    lines = re.findall(r"^umx-emu: (.*)", result.stderr, re.MULTILINE)
    columns = lines[1].split()
    rows = [dict(zip(columns, line.split(maxsplit=len(columns) - 1))) for line in lines[2:]]
    return {row["kernel"]: row for row in rows}


class WithoutTheGpu(unittest.TestCase):
    def test_other_programs_are_left_alone(self):
        result = emulate("sh", "-c", "ls / | grep -c '^proc$'; ls /proc/$$/task | wc -l; exit 5",
                         UMX_EMU_STATS=1)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (5, "1\n1\n", ""))

    def test_python_reads_the_topology(self):
        script = "import os; print(sorted(os.listdir('/sys/class/kfd/kfd/topology/nodes')))"
        self.assertEqual(emulate(sys.executable, "-c", script).stdout, "['0', '1']\n")

    def test_a_bad_setting_stops_and_names_the_good_ones(self):
        platforms = "mi250x, mi210, mi300a or mi300x"
        gpus = "a number from 1 to that of the platform's whole node"
        for variable, value, expected in [("UMX_EMU_PLATFORM", "mi999", platforms),
                                          ("UMX_EMU_GPUS", "9", gpus),
                                          ("UMX_EMU_GPUS", "2x", gpus),
                                          ("UMX_EMU_TRANSLATE_AFTER", "1e3",
                                           "a number from 0 to 1000000"),
                                          ("UMX_EMU_CPU_TOUCH", "stray", "migrate or stay"),
                                          ("UMX_EMU_MEMORY", "1M", "a size from 16M to 1T"),
                                          ("UMX_EMU_MEMORY", "lots", "a size from 16M to 1T"),
                                          ("UMX_EMU_HMM", "maybe", "0 or 1, or off or on"),
                                          ("UMX_EMU_STATS", "2", "0 or 1, or off or on")]:
            result = emulate("true", **{variable: value})
            self.assertEqual(result.returncode, 2)
            self.assertEqual(result.stderr,
                             f"umx-emu: {variable} is '{value}'; expected {expected}\n")

    def test_a_node_has_no_more_gpus_than_the_real_one(self):
        for platform, gpus, message in [("mi250x", 0, "a number from 1 up"),
                                        ("mi250x", 9, "mi250x node has at most 8 GPUs"),
                                        ("mi300a", 5, "mi300a node has at most 4 GPUs"),
                                        ("mi210", 2, "mi210 node has at most 1 GPU")]:
            result = support.run(support.UMX, "emulate", "--gpus", gpus, "--platform", platform,
                                 "true")
            self.assertEqual(result.returncode, 2)
            self.assertIn(message, result.stderr)

    def test_a_request_that_is_not_emulated_fails_with_its_name(self):
        for number, message in [(0x22, "AMDKFD_IOC_CRIU_OP"), (0x7E, "request 0x7e")]:
            script = ("import fcntl, os; fcntl.ioctl(os.open('/dev/kfd', os.O_RDWR), "
                      f"{0x40084B00 + number}, bytes(8))")
            result = emulate(sys.executable, "-c", script)
            self.assertIn("OSError: [Errno 22]", result.stderr)
            self.assertIn(message, result.stderr)


class Programs(unittest.TestCase):
    def test_rocminfo_shows_the_mode_and_the_platform(self):
        for xnack, platform, target, name in [(0, "mi250x", "xnack-", "MI250X (emulated)"),
                                              (1, "mi210", "xnack+", "MI210 (emulated)")]:
            result = emulate(installed("rocminfo"), HSA_XNACK=xnack, UMX_EMU_PLATFORM=platform)
            self.assertIn(f"gfx90a:sramecc+:{target}", result.stdout)
            self.assertIn(name, result.stdout)

    def test_each_program_ends_as_on_an_mi250x(self):
        for case in cases():
            with self.subTest(case=case["case"], flags=case["flags"], xnack=case["xnack"]):
                self.assertEqual(ending_of(run_case(case)), case["outcome"])

    def test_a_runtime_that_is_loaded_privately_works(self):
        libraries = support.run("ldd", built("scenario")).stdout
        runtime = re.search(r"libamdhip64\S* => (\S+)", libraries)[1]
        script = """if True:
            import ctypes, sys
            hip = ctypes.CDLL(sys.argv[1])
            block, size = ctypes.c_void_p(), ctypes.c_size_t(3)
            hip.hipMallocManaged(ctypes.byref(block), size, 1)
            print(hip.hipMemset(block, 65, size), hip.hipDeviceSynchronize(),
                  ctypes.string_at(block, 3))"""
        self.assertEqual(emulate(sys.executable, "-c", script, runtime).stdout, "0 0 b'AAA'\n")

    def test_the_exit_status_survives_a_running_kernel(self):
        result = emulate(built("scenario"), "exit-under-kernel")
        self.assertEqual((result.returncode, result.stderr), (42, ""))

    def test_an_event_time_is_the_same_in_every_run(self):
        runs = [emulate(built("scenario"), "first-touch", HSA_XNACK=1, UMX_EMU_THREADS=threads)
                for threads in (1, 2, 3, 4)]
        times = {re.search(r"result=(.*)", run.stdout)[1] for run in runs}
        self.assertEqual(len(times), 1, times)

    def test_gdb_runs_a_program_to_a_breakpoint_and_to_its_end(self):
        commands = [f"set exec-wrapper env LD_PRELOAD={support.EMULATOR}",
                    "set breakpoint pending on", "break hipFree", "run", "continue"]
        result = support.run(installed("gdb"), "-batch", "-nx", "-readnever",
                             *(f"-ex={command}" for command in commands),
                             built("managed_sweeps"), HSA_XNACK=1)
        if "Operation not permitted" in result.stderr and "ptrace" in result.stderr:
            self.skipTest("needs ptrace")
        self.assertRegex(result.stdout, r"(?s)hit Breakpoint 1.*exited normally")
        self.assertIn("result=5505024", result.stdout)
        self.assertNotIn("received signal", result.stdout)


class Faults(unittest.TestCase):
    def check_fault(self, result, pattern):
        self.assertTrue(ended_by_fault(result), result)
        self.assertRegex(result.stderr, f"umx-emu: kernel {pattern}")

    def test_a_fault_names_the_kernel_the_address_and_what_lies_there(self):
        for scenario, xnack, place in [
                ("null-pointer", 1, "through a null pointer"),
                ("wild-pointer", 0, "where nothing is mapped"),
                ("wild-pointer", 1, "where nothing is mapped"),
                ("huge-pointer", 1, "where nothing is mapped"),
                ("overrun", 1, r"past the end of device memory \(4194304 bytes"),
                ("freed-device", 1, r"in freed device memory \(67108864 bytes"),
                ("pageable", 0, "in pageable host memory .* with XNACK off"),
                ("read-only", 1, "in pageable host memory .* read-only"),
                ("protected-later", 1, "in host memory that is protected"),
                ("freed-later", 1, "where nothing is mapped")]:
            with self.subTest(scenario=scenario, xnack=xnack):
                result = emulate(built("scenario"), scenario, HSA_XNACK=xnack)
                address = result.stdout.split("=")[-1].strip().replace("(nil)", "0x0")
                self.check_fault(result, rf"fill\(.*\) wrote to {address}, {place}")

    def test_a_fault_reaches_a_program_that_polls(self):
        result = emulate(built("scenario"), "polled")
        self.assertEqual(result.returncode, 2 if support.survives_gpu_faults() else -signal.SIGABRT)
        self.assertIn("through a null pointer", result.stderr)

    def test_what_a_fault_leaves_of_the_program_depends_on_the_release(self):
        result = emulate(built("scenario"), "unchecked")
        survived = (0, "hipErrorIllegalAddress hipErrorIllegalAddress\n")
        self.assertEqual((result.returncode, result.stdout),
                         survived if support.survives_gpu_faults() else (-signal.SIGABRT, ""))

    def test_the_runtime_tells_a_read_only_page(self):
        result = emulate(built("scenario"), "read-only", HSA_XNACK=1, HIP_SKIP_ABORT_ON_GPU_ERROR=0)
        self.assertIn("Write access to a read-only page", result.stderr)

    def test_a_stale_pointer_is_traced_to_its_buffer(self):
        self.check_fault(emulate(built("stale_alias"), HSA_XNACK=0),
                         r"gather\(int const\*, int\*\) read from .* freed pinned host memory")

    def test_memory_freed_under_a_kernel_is_a_gpu_fault(self):
        self.check_fault(emulate(built("scenario"), "freed-under-kernel", HSA_XNACK=1),
                         r"handshake\(")

    def test_a_stack_overflow_is_named(self):
        self.check_fault(emulate(built("scenario"), "stack-overflow"),
                         r"recursion\(.* private memory: a stack overflow")

    def test_a_trap_reaches_the_runtime(self):
        result = emulate(built("scenario"), "trap", AMD_LOG_LEVEL=1)
        self.assertEqual(result.returncode, 2 if support.survives_gpu_faults() else -signal.SIGABRT)
        self.assertIn("umx-emu: kernel trap() trapped", result.stderr)
        self.assertIn("HSA_STATUS_ERROR_EXCEPTION", result.stderr)

    def test_an_unsupported_instruction_is_named_with_its_kernel(self):
        result = emulate(built("scenario"), "unsupported")
        self.assertEqual(result.returncode, -signal.SIGABRT)
        self.assertRegex(result.stderr, r"kernel use_gds\(\) cannot be emulated: .*ds_append")


class Statistics(unittest.TestCase):
    def check_row(self, row, **expected):
        self.assertEqual({key: row[key.replace("_", "-")] for key in expected},
                         {key: str(value) for key, value in expected.items()})

    def test_sweeps_use_the_link_without_xnack_and_hbm_with_it(self):
        traffic = 20 * 2 * 2**20
        self.check_row(statistics("managed_sweeps", 0)["sweep(int*)"],
                       calls=20, faults=0, link_bytes=traffic, HBM_bytes=0, pages_in=0)
        table = statistics("managed_sweeps", 1)
        self.check_row(table["sweep(int*)"], link_bytes=0, HBM_bytes=traffic, pages_in=256)
        self.check_row(table["(back to the host)"], pages_out=256)
        self.assertGreater(float(table["sweep(int*)"]["time/us"]), 1864)

    def test_ping_pong_moves_every_page_at_every_step(self):
        table = statistics("managed_pingpong", 1)
        self.check_row(table["advance(int*)"], calls=32, pages_in=32 * 64)
        self.check_row(table["(back to the host)"], pages_out=32 * 64)

    def test_lost_atomics_are_counted_and_their_time_is_left_out(self):
        row = statistics("managed_sum-unsafe", 0)["count(float*)"]
        # With HIP 7's headers, the compiler merges the adds of a wave's 64 lanes into one.
        self.check_row(row, lost_atomics=64 if support.hip_release() >= (7, 0) else 4096)
        self.assertEqual(row["time/us"], "-")


if __name__ == "__main__":
    support.main()
