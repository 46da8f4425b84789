"""What a trace holds, where it is written, and what it survives."""

import json
import os
import shutil
import signal
import subprocess
import unittest
from collections import Counter

import support
from support import TEST_BIN, UMX, environment, run, scratch
from tracing import findings, marked_site, only, trace

BYTES = 256 << 10
LIFETIMES = TEST_BIN / "traced-lifetimes"


class Records(unittest.TestCase):
    def test_migration_is_counted_for_its_allocation(self):
        _, document = trace("traced-movement", "ping_pong", xnack=1)
        block = only(document["allocations"], kind="managed", freed=True, grain="fine")
        self.assertEqual((block["bytes_to_device"], block["bytes_to_host"]), (8 * BYTES, 8 * BYTES))
        self.assertGreaterEqual(block["faults"], 8)
        self.assertEqual(block["use"], {"launches": 8, "steps": 8, "passes": 1, "fraction": 1,
                                        "waits": 7, "cpu_fraction": 1, "bytes_read": 8 * BYTES,
                                        "bytes_written": 8 * BYTES,
                                        "cpu": "readwrite", "gpu": "readwrite", "atomics": "none"})
        self.assertEqual((document["basis"], document["machine"]["xnack"]), ("modelled", "on"))
        self.assertEqual(only(document["kernels"], name="bump(int*)")["launches"], 8)

    def test_the_cpus_touches_count_by_small_pages_after_a_migration(self):
        for scenario in "in_place_after_a_visit", "zeros_read_after_a_visit":
            with self.subTest(scenario):
                _, document = trace("traced-movement", scenario, xnack=0)
                block = only(document["allocations"], kind="managed")
                self.assertAlmostEqual(block["use"]["cpu_fraction"], 1 / 32, places=2)

    def test_system_memory_is_listed_only_if_the_gpu_came_near_it(self):
        _, document = trace("traced-movement", "system_ping_pong", xnack=1)
        block = only(document["allocations"], call="calloc", bytes=40 << 20)
        self.assertGreaterEqual(block["bytes_to_device"], 8 * BYTES)
        _, document = trace("traced-movement", "small_copies")
        block = only(document["allocations"])
        self.assertEqual((block["bytes_copied_in"], block["bytes_copied_out"]), (8 * BYTES,) * 2)
        self.assertEqual([block["use"][key] for key in ("steps", "passes", "cpu")],
                         [8, 2, "readwrite"])

    def test_grain_and_atomics(self):
        for scenario, kind, grain, atomics in [("past_advice", "managed", "mixed", "f32"),
                                               ("noncoherent", "pinned-coarse", "coarse", "f32"),
                                               ("fine_device", "device-fine", "fine", "f64"),
                                               ("registered", "registered", "fine", "f32"),
                                               ("integers", "managed", "fine", "int")]:
            with self.subTest(scenario):
                _, document = trace("traced-atomics", scenario)
                block = only(document["allocations"], kind=kind, grain=grain, freed=True)
                self.assertEqual(block["use"]["atomics"], atomics)
        for program, method in [("traced-atomics", "hardware"), ("traced-atomics-cas", "cas")]:
            use = only(trace(program, "interior")[1]["allocations"])["use"]
            self.assertEqual((use["atomics"], use["method"]), ("f32", method))

    def test_pitched_calls(self):
        done, document = trace("traced-movement", "pitched")
        pitch, box_pitch, copied = map(int, done.stdout.split())
        self.assertEqual(copied, 7)
        self.assertEqual(only(document["allocations"], call="hipMallocPitch")["bytes"], pitch * 10)
        self.assertEqual(only(document["allocations"], call="hipMalloc3D")["bytes"], box_pitch * 10)
        for call, size in [("hipMemcpy2D", 1000), ("hipMemcpy2DAsync", 300), ("hipMemcpy3D", 1000),
                           ("hipMemset3D", 1000), ("hipMemsetD32", 20), ("hipMemcpyDtoH", 20)]:
            site = only(document["calls"], call=call, count=1, bytes=size, failed=0)["site"]
            with open(site["file"]) as source:
                self.assertIn(call + "(", source.readlines()[site["line"] - 1])

    def test_many_blocks_of_one_site_are_summed(self):
        _, document = trace("traced-lifetimes", "threads")
        blocks = [block for block in document["allocations"] if block["call"] == "hipMalloc"]
        self.assertEqual([block["count"] for block in blocks], [1] * 16 + [184])
        self.assertEqual(only(document["allocations"], variable="variable")["bytes"], 256)

    def test_the_callers_of_a_pool_are_told_apart(self):
        _, document = trace("traced-lifetimes", "two_callers")
        leak = only(document["findings"], id="leak", count=4)
        self.assertIn(marked_site("lifetimes", "two_callers"),
                      [place["text"] for place in leak["site"]["stack"]])

    def test_a_small_block_is_not_taken_for_its_neighbour(self):
        _, document = trace("traced-lifetimes", "small_neighbour", xnack=1)
        used = [block for block in document["allocations"] if block["faults"] or "use" in block]
        self.assertEqual([(block["kind"], block.get("call")) for block in used], [("system", None)])

    def test_a_fault_that_the_runtime_may_miss(self):
        _, document = trace("traced-lifetimes", "fault_while_polling")
        self.assertEqual(findings(document), ["gpu-access-to-pageable"])

    def test_a_runtime_that_comes_through_dlopen(self):
        plugin = TEST_BIN.parent / "trace/libtraced-plugin.so"
        _, document = trace("traced-opener", plugin, "interior")
        self.assertEqual(findings(document), ["fp-atomic-on-fine-grain"])
        self.assertRegex(document["findings"][0]["site"]["text"], r"^atomics\.hip:\d+$")

    def test_a_crash_on_the_cpu_is_placed_and_stays_a_crash(self):
        done, document = trace("traced-lifetimes", "freed_on_cpu")
        self.assertEqual(done.returncode, -signal.SIGSEGV)
        self.assertEqual(only(document["findings"])["call_site"]["text"],
                         marked_site("lifetimes", "crash"))

    def test_kernels_of_one_name_with_different_arguments(self):
        done, document = trace("traced-namesakes", "first_of_two",
                               FIRST=TEST_BIN.parent / "trace/namesake1.co",
                               SECOND=TEST_BIN.parent / "trace/namesake3.co")
        self.assertEqual((done.returncode, done.stdout, findings(document)), (0, "1\n", []))

    def test_a_name_that_a_shell_would_read(self):
        # A scenario without kernels, which ROCm 6.3 cannot always load from such a path.
        program = shutil.copy(TEST_BIN / "traced-movement", scratch(self) / "a b'$(touch ran)\x1b")
        done, document = trace(program, "pitched")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(only(document["allocations"], call="hipMalloc3D")["site"]["text"],
                         r"^movement\.hip:\d+$")
        self.assertNotIn("\x1b", done.stderr)

    def test_timeline(self):
        file = scratch(self) / "timeline.json"
        for scenario, expected in [("ping_pong", {("kernel", "bump(int*)"): 8}),
                                   ("small_copies", {("copy", "hipMemcpy"): 16})]:
            trace("traced-movement", scenario, xnack=int(scenario == "ping_pong"),
                  options=["--emulate", "--timeline", file])
            events = [event for event in json.loads(file.read_text())["traceEvents"]
                      if event["ph"] != "M"]
            counts = Counter((event["cat"], event["name"]) for event in events
                             if event["ph"] == "X")
            self.assertLessEqual(expected.items(), counts.items())
            moved = sum(event["args"]["bytes"] for event in events if event["cat"] == "migration")
            self.assertEqual(moved, 16 * BYTES if scenario == "ping_pong" else 0)


class Files(unittest.TestCase):
    def test_each_rank_and_process_gets_a_file(self):
        folder = scratch(self)
        script = 'PMI_RANK=4 "$0" leak & PMI_RANK=5 "$0" second_free; wait'
        run(UMX, "trace", "--emulate", "-o", folder / "out/%h-%r-%p.json", "sh", "-c", script,
            LIFETIMES)
        found = {}
        for file in (folder / "out").iterdir():
            document = json.loads(file.read_text())
            rank, pid = document["machine"]["rank"], document["findings"][0]["pid"]
            self.assertEqual(file.name, f"{os.uname().nodename}-{rank}-{pid}.json")
            found[rank] = findings(document)
        self.assertEqual(found, {4: ["leak"], 5: ["wrong-free"]})

    def test_the_trace_survives_a_kill(self):
        for whom, number in [("program", signal.SIGKILL), ("umx", signal.SIGTERM),
                             ("umx", signal.SIGKILL), ("group", signal.SIGKILL)]:
            folder = scratch(self)
            file = folder / "t.json"
            with self.subTest(whom=whom, signal=number), subprocess.Popen(
                    [UMX, "trace", "--emulate", "-o", file, LIFETIMES, "wait_for_kill"],
                    stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True,
                    env=environment(TMPDIR=folder)) as process:
                program = int(process.stdout.readline())
                targets = {"program": program, "umx": process.pid, "group": -process.pid}
                os.kill(targets[whom], number)
                process.communicate(timeout=120)
                self.assertEqual(process.returncode, -number)
                self.assertEqual(findings(json.loads(file.read_text())), ["wrong-free"])
                self.assertFalse(list(folder.glob("umx-trace*")))


class Rules(unittest.TestCase):
    def test_fail_on_and_suppress(self):
        _, document = trace("traced-lifetimes", "leak")
        site = document["findings"][0]["site"]["text"]
        file = scratch(self) / "rules"
        file.write_bytes(b"\xef\xbb\xbf# known\r\n\r\n  Leak : leak() \r\n")
        for options, status, suppressed in [
            ([], 0, 0),
            (["--fail-on", "wrong-free, leak"], 1, 0),
            (["--fail-on", "confirmed"], 1, 0),
            (["--fail-on", "error,possible"], 0, 0),
            (["--fail-on", "any", "--suppress", "leak"], 0, 1),
            (["--fail-on", "any", "--suppress", "*:programs/" + site], 0, 1),
            (["--fail-on", "any", "--suppress", "leak:" + site[:-1]], 1, 0),
            (["--fail-on", "any", "--suppressions", file], 0, 1),
        ]:
            with self.subTest(options=options):
                done, document = trace("traced-lifetimes", "leak", options=["--emulate", *options])
                self.assertEqual((done.returncode, len(document["suppressed"])),
                                 (status, suppressed))
                self.assertEqual(len(document["findings"]), 1 - suppressed)


if __name__ == "__main__":
    support.main()
