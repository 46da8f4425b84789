"""Each case gives exactly its findings, and those name both sides."""

import functools
import unittest

import support
from checking import ids, marked, sort_by_case, trace
from support import TEST_BIN, UMX, run

ONE_STREAM = ("cpu", "memory", "no_xnack", "streams")
OVERLAPPING = ("overlap", "cpu", "memory", "xnack", "last")


@functools.lru_cache(maxsize=None)
def traced(*groups, options=("--emulate",), xnack=0):
    """What each case expects, and its findings."""
    done, document = trace("checked-cases", *groups, options=options, xnack=xnack)
    assert done.returncode == 0, (done.stdout[-200:], done.stderr[:1000])
    return (*sort_by_case(done, document), document)


def finding_of(name, groups=ONE_STREAM, xnack=0):
    return traced(*groups, xnack=xnack)[1][name][-1]


def places(finding):
    return [(side["by"], side["access"], side["site"]["text"],
             side.get("kernel_site", {}).get("text")) for side in finding["sides"]]


class Cases(unittest.TestCase):
    def check(self, *groups, xnack):
        expected, found, _ = traced(*groups, xnack=xnack)
        self.assertGreater(len(expected), 1)
        for name, wanted in expected.items():
            with self.subTest(name):
                self.assertEqual(ids(found[name]), wanted,
                                 [finding["evidence"] for finding in found[name]])

    def test_with_xnack_off(self):
        self.check(*ONE_STREAM, xnack=0)

    def test_with_xnack_on_while_streams_overlap(self):
        self.check(*OVERLAPPING, xnack=1)

    @unittest.skipUnless(support.has_watchpoints(), "needs hardware watchpoints")
    def test_memory_that_cannot_be_guarded(self):
        self.check("watchpoints", xnack=1)


class Words(unittest.TestCase):
    def test_a_race_names_both_sides_and_the_call_to_add(self):
        finding = finding_of("reads_result")
        self.assertEqual(places(finding),
                         [("cpu", "read", marked("cpu_load"), None),
                          ("kernel", "write", marked("reads_result"), marked("store"))])
        self.assertIn(f"hipStreamSynchronize(0), or hipDeviceSynchronize(), after "
                      f"{marked('reads_result')} and before {marked('reads_too_early')}",
                      finding["fix"])
        for part in (marked("store"), marked("cpu_load"), '"reads_result"'):
            self.assertIn(part, finding["evidence"])

    def test_two_kernels_have_their_lines(self):
        finding = finding_of("two_streams")
        self.assertEqual([side[3] for side in places(finding)], [marked("load"), marked("store")])
        self.assertIn(f"hipEventRecord(done, its_stream) after {marked('two_streams')}",
                      finding["fix"])
        self.assertIn("16 KiB in common", finding["evidence"])

    def test_bytes_are_exact(self):
        for name, words in {
            "one_byte_past": f"At {marked('store_bytes')}, .* writes 1 byte past .* is byte 100",
            "past_whole_pages": "reads 4 bytes past .* is byte 4096",
            "before_the_start": "reads 4 bytes before .* is byte -4",
            "uploads_too_little": "reads 192 unset bytes. The first is byte 64 ",
            "reads_copy_of_unset": "reads 4 unset bytes. The first is byte 4016 ",
            "adds_unset_field": "reads 256 unset bytes. The first is byte 12 ",
        }.items():
            with self.subTest(name):
                self.assertRegex(finding_of(name)["evidence"], words)

    def test_false_sharing_says_which_bytes(self):
        found = traced(*OVERLAPPING, xnack=1)[1]["shares_falsely"]
        evidence = next(each["evidence"] for each in found if each["id"] == "false-sharing")
        self.assertRegex(evidence, "bytes from 0 to 4095.* bytes from 4120 to 4127")

    def test_evidence_is_of_one_block(self):
        finding, = (each for each in traced(*ONE_STREAM, xnack=0)[2]["findings"]
                    if each.get("tag") == "stays_on_host_thrice")
        self.assertIn("use 16 KiB of the 16 KiB block", finding["evidence"])

    def test_a_needless_copy_has_its_price(self):
        finding = finding_of("uploads_again")
        self.assertEqual((finding["severity"], finding["count"], finding["bytes"]),
                         ("warning", 3, 3 * 16384))
        self.assertAlmostEqual(finding["modelled_seconds"], 3 * 6.1e-6, delta=1e-6)


class Choice(unittest.TestCase):
    SAMPLE = ("reads_result", "one_byte_past", "reads_fresh", "uploads_again")

    def test_a_check_can_stand_alone(self):
        for checks, wanted in {"races": ["missing-sync"], "bounds": ["out-of-bounds"],
                               "Uninitialised, traffic": ["redundant-copy", "uninitialised-read"],
                               "none": []}.items():
            with self.subTest(checks):
                document = traced(*self.SAMPLE, options=("--emulate", "--check", checks))[2]
                self.assertEqual(ids(document["findings"]), wanted)
                self.assertEqual(len(document["checks"]), len(wanted))
                self.assertEqual(sum("--check leaves out" in sentence
                                     for sentence in document["unobserved"]), 4 - len(wanted))

    def test_a_kernel_that_waits_for_the_host_gets_no_all_clear(self):
        for name, waits in (("releases_flag", True), ("reads_result", False)):
            unobserved = " ".join(traced(name)[2]["unobserved"])
            self.assertEqual("a kernel that waited for the host" in unobserved, waits, name)

    def test_an_unknown_check_is_refused(self):
        for checks in ("race", "", "races," * 3 + "x"):
            done = run(UMX, "trace", "--check", checks, "--", "true")
            self.assertEqual(done.returncode, 2)
            self.assertIn("races, bounds, uninitialised", done.stderr)

    def test_on_hardware_only_calls_and_arguments_count(self):
        expected, found, document = traced("cpu", "memory", "streams", options=())
        suggested = {name: ids(findings) for name, findings in found.items() if findings}
        for name in ("sets_in_every_way", "kernels_pass_flag"):  # Calls do not show how these work.
            suggested.pop(name, None)
        for name, names in suggested.items():
            self.assertEqual(names, expected[name], name)
        self.assertLessEqual({"two_streams", "default_and_non_blocking", "frees_in_other_stream",
                              "reads_fresh", "copies_past_heap"}, set(suggested))
        self.assertEqual({finding["certainty"] for finding in document["findings"]
                          if finding["id"] != "call-refused-pointer"}, {"possible"})
        self.assertIn("--emulate checks every access", " ".join(document["unobserved"]))


class Blocking(unittest.TestCase):
    def test_the_calls_that_wait_are_those_of_the_runtime(self):
        _, document = trace("checked-blocking")
        racing = [finding["tag"] for finding in document["findings"]
                  if finding["id"] == "missing-sync"]
        self.assertIn("from_pinned_async", racing)
        done = run(UMX, "emulate", "--", TEST_BIN / "checked-blocking", *racing, timeout=60,
                   HSA_XNACK=0)
        self.assertEqual((done.returncode, done.stdout), (0, ""))


if __name__ == "__main__":
    support.main()
