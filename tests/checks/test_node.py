"""The cases for several GPUs and for MI300 give exactly their findings, and those name the GPUs."""

import functools
import json
import re
import tempfile
import unittest
from pathlib import Path

import support
from checking import ids, marked, sort_by_case, trace
from support import TEST_BIN, UMX, hip_release, run

NODE = ("order", "frees", "access", "atomics", "mi250x", "last")
ON_HARDWARE = ()


@functools.lru_cache(maxsize=None)
def traced(*groups, gpus=4, platform="mi250x", options=("--emulate",), xnack=0, **env):
    """What each case expects, its findings, the document and the summary."""
    done, document = trace("checked-node", *groups, options=options, xnack=xnack,
                           machine=("--gpus", str(gpus), "--platform", platform), **env)
    assert done.returncode == 0 or groups == ("fatal",), (done.stdout[-200:], done.stderr[:1000])
    return (*sort_by_case(done, document), document, done.stderr)


class Checked(unittest.TestCase):
    def check(self, *groups, **settings):
        expected, found, document, _ = traced(*groups, **settings)
        self.assertTrue(expected)
        for name, wanted in expected.items():
            with self.subTest(name):
                self.assertEqual(ids(found[name]), wanted,
                                 [finding["evidence"] for finding in found[name]])
        return found, document


class Node(Checked):
    def test_the_cases(self):
        self.check(*NODE)

    def test_a_race_names_both_gpus(self):
        finding, = traced(*NODE)[1]["two_default_streams"]
        self.assertEqual([(side["gpu"], side["site"]["text"]) for side in finding["sides"]],
                         [(1, marked("on_second")), (0, marked("on_first"))])
        self.assertEqual(finding["gpu"], 0)
        self.assertRegex(finding["fix"], "With GPU 0 current.*hipEventRecord.*With GPU 1 current")
        self.assertIn("hipSetDevice(1)", traced(*NODE)[1]["waits_for_wrong_gpu"][0]["fix"])

    def test_an_early_free_names_the_gpu_to_wait_for(self):
        finding, = traced(*NODE)[1]["device_too_early"]
        self.assertEqual([(side["by"], side["gpu"]) for side in finding["sides"]],
                         [("free", 0), ("kernel", 1)])
        self.assertIn(marked("outlasts_free"), finding["evidence"])
        self.assertIn("waits only for GPU 0", finding["evidence"])
        self.assertIn("hipSetDevice(1) and hipDeviceSynchronize()", finding["fix"])

    def test_what_hides_missing_access_is_named(self):
        for name, (words, user, holder) in {
            "hidden_by_copy": (f"hipMemcpyPeer at {marked('opens_by_copy')} has left", 3, 2),
            "hidden_by_other_peer": (f"{marked('enables')}, which was for GPU 1", 2, 0),
            "disabled_too_early": ("after hipDeviceDisablePeerAccess", 0, 3),
        }.items():
            with self.subTest(name):
                finding, = traced(*NODE)[1][name]
                self.assertIn(words, finding["evidence"])
                self.assertIn(f"hipSetDevice({user}) and then hipDeviceEnablePeerAccess({holder},",
                              finding["fix"])

    def test_a_flag_in_a_peers_coarse_grain_gets_no_all_clear(self):
        for name, doubted in (("flag_at_reader", 1), ("flag_at_writer", 1), ("flag_on_host", 0)):
            with self.subTest(name):
                reasons = self.check(name, gpus=2)[1]["coverage"]["reasons"]
                self.assertEqual(["a flag in another GPU's coarse" in each for each in reasons],
                                 [True] * doubted)
        self.assertNotIn("a flag in", str(traced(*NODE)[2]["coverage"]["reasons"]))

    def test_a_lost_atomic_on_a_peer_is_not_cured_by_coarse_grain(self):
        self.assertIn("a sum of its own", traced(*NODE)[1]["lost_on_peer"][0]["fix"])

    def test_on_hardware_calls_and_arguments_suggest_the_same(self):
        expected, found, document, _ = traced(
            "order", "given", "after_event", "source_of_plain_copy", "access", options=ON_HARDWARE)
        for name, wanted in expected.items():
            self.assertEqual(ids(found[name]), [] if wanted == ["missing-sync"] else wanted, name)
        self.assertEqual({finding["certainty"] for finding in document["findings"]}, {"possible"})

    def test_the_fault_is_told_in_the_programs_numbers(self):
        for options, env in ((("--emulate",), {"HIP_VISIBLE_DEVICES": "3,1"}),
                             (ON_HARDWARE, {"ROCR_VISIBLE_DEVICES": "3,1"})):
            with self.subTest(env):
                _, _, document, summary = traced("fatal", options=options, **env)
                finding, = document["findings"]
                self.assertEqual((finding["id"], finding["certainty"], finding["gpu"]),
                                 ("peer-access-not-enabled", "confirmed", 1))
                self.assertIn("GPU 0 faulted", finding["evidence"])
                self.assertEqual([(gpu["gpu"], gpu["index"], gpu["launches"], gpu.get("peers"))
                                  for gpu in document["gpus"]], [(0, 3, 1, None), (1, 1, 0, [0])])
                self.assertIn(document["gpus"][0]["pci"], summary)

    def test_pages_that_bounce_are_not_put_down_to_the_cpu(self):
        found, document = self.check("paging", xnack=1, HIP_VISIBLE_DEVICES="2,3")
        self.assertIn("between GPUs", found["bounces"][0]["summary"])
        self.assertNotIn("CPU", found["bounces"][0]["evidence"] + found["bounces"][0]["fix"])
        for tag in ("bounces", "is_prefetched_each_way"):
            block, = (each for each in document["allocations"] if each.get("tag") == tag)
            self.assertEqual((block["held_by"], block["used_by"], block["use"]["steps"]),
                             ([0, 1], [0, 1], 1))
            self.assertEqual((block["bytes_between_gpus"], block["bytes_to_host"]),
                             (7 * 16384, 7 * 16384))
        store, = (each for each in document["kernels"] if each["name"].startswith("store"))
        self.assertEqual([(part["gpu"], part["launches"]) for part in store["gpus"]],
                         [(0, 12), (1, 12)])
        self.assertIn("prefetch-between-gpus", [each["kind"] for each in document["transfers"]])

    def test_a_free_of_memory_that_no_gpu_has_reads_no_counters(self):
        summary = traced("effort", gpus=2, xnack=1)[3]
        read = int(re.search(r"The frees read (-?\d+) bytes", summary)[1])
        if read < 0:
            self.skipTest("needs /proc/thread-self/io")
        self.assertLess(read, 4096)

    def test_the_report_says_which_rank_used_which_gpu(self):
        with tempfile.TemporaryDirectory() as folder:
            for rank, gpu in enumerate((5, 2)):
                done = run(UMX, "trace", "--emulate", "--gpus", "8", "-o", f"{folder}/%r.json",
                           TEST_BIN / "checked-node", "takes_turns_in_place", SLURM_PROCID=rank,
                           SLURM_JOB_ID=1, SLURM_STEP_ID=0, ROCR_VISIBLE_DEVICES=gpu, HSA_XNACK=0)
                self.assertEqual(done.returncode, 0, done.stderr)
            files = sorted(Path(folder).iterdir())
            addresses = [json.loads(file.read_text())["gpus"][0]["pci"] for file in files]
            for options in ((), ("--format", "markdown")):
                page = run(UMX, "report", *options, *files).stdout
                self.assertRegex(page, rf"(?m)^\W+0 .*{addresses[0]}\W+0\W+5\W+16\b")
                self.assertRegex(page, rf"(?m)^\W+1 .*{addresses[1]}\W+0\W+2\W+16\b")


class Sharing(Checked):
    def test_exported_memory_is_neither_unset_nor_clean(self):
        for options in (("--emulate",), ON_HARDWARE):
            _, document = self.check("shared", gpus=1, options=options)
            self.assertEqual(document["coverage"]["extent"], "partial")
            self.assertIn("shared memory between processes", document["coverage"]["reasons"][0])
            self.assertIn("small overruns of an imported block",
                          document["coverage"]["reasons"][0])
            self.assertTrue(document["allocations"][0]["exported"])

    def test_mapped_memory_has_its_gpu(self):
        if hip_release() < (6, 0):
            self.skipTest("needs ROCm 6 or later")
        _, document = self.check("mapped", gpus=2)
        self.assertEqual([(each["call"], each["gpu"], each["used_by"], each["freed"])
                          for each in document["allocations"]], [("hipMemMap", 1, [1], True)] * 2)


class Mi300(Checked):
    def setUp(self):
        if hip_release() < (6, 0):
            self.skipTest("needs ROCm 6 or later")

    def test_mi300x(self):
        found, _ = self.check("atomics", "mi300", "mi300x", platform="mi300x", gpus=2)
        self.assertEqual([(each["certainty"], each["severity"])
                          for each in found["marks_over_pcie"] + found["marks_beside_cpu"]],
                         [("possible", "warning"), ("confirmed", "error")])

    def test_nothing_migrates_or_is_lost_on_mi300a(self):
        groups, settings = ("atomics", "mi300", "mi300a"), dict(platform="mi300a", gpus=2, xnack=1)
        self.check(*groups, **settings)
        self.assertNotRegex(traced(*groups, **settings)[3], "migrat|[Pp]refetch|lost|dropped")

    def test_a_staging_copy_has_its_published_price(self):
        for options in (("--emulate",), ON_HARDWARE):
            found = traced("stages", platform="mi300a", gpus=1, options=options)[1]
            inward, outward = found["stages"]
            self.assertEqual([(each["call_site"]["text"], each["count"], each["bytes"])
                              for each in (inward, outward)],
                             [(marked("stages_in"), 3, 3072000), (marked("stages_out"), 1, 16384)])
            self.assertAlmostEqual(inward["modelled_seconds"], 3072000 / 21.6674e9, delta=1e-7)
            self.assertIn(f"from the block from malloc at {marked('stages_from')} to",
                          inward["evidence"])
            self.assertIn("Use one block", inward["fix"])
            self.assertIn("staging buffer, which the emulator's Time table leaves out",
                          inward["evidence"])

    def test_a_staging_copy_is_told_by_its_directions_and_its_allocators(self):
        found = traced("atomics", "mi300", "mi300a", platform="mi300a", gpus=2, xnack=1)[1]
        both, = found["stages_both_ways"]
        self.assertRegex(both["evidence"], "5 copies .*: 3 from .*malloc.*, and 2 the other way")
        self.assertIn("reads or writes", both["fix"])
        managed, = found["stages_into_managed"]
        self.assertRegex(managed["fix"], r"from hipMallocManaged in place\..*the pinned block")
        self.assertNotIn("pageable", managed["evidence"])


if __name__ == "__main__":
    support.main()
