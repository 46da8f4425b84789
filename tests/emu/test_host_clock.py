"""What a program's own timers read, and the times in a trace."""

import functools
import json
import unittest

import support

PROGRAM = support.TEST_BIN / "emu-timers"
BYTES = 4 << 20
LAUNCH_US = 2.14
EVENT_US = 9.606 - LAUNCH_US
KERNEL_US = LAUNCH_US + 2 * BYTES / 1336.35e3
WAIT_US = 6.66 - 3.74
COPY_US = 12.91 - EVENT_US + BYTES / 24.87e3
RETURN_US = 200 - EVENT_US + BYTES / 7.715e3
WAITS = "usleep poll sleep_for sleep_until wait_for wait_until future spin".split()
WARNING = "--host-clock modelled"


@functools.lru_cache(maxsize=None)
def run(command, *options):
    support.require(PROGRAM, "hipcc")
    result = support.run(support.UMX, command, *options, "--", PROGRAM, timeout=120, HSA_XNACK=1)
    assert result.returncode == 7, result
    return result


def times(column, *options):
    lines = map(str.split, run("emulate", *options).stdout.splitlines())
    return {words[0]: float(words[column]) for words in lines}


def own_times():
    return times(1, "--host-clock", "modelled")


class HostClock(unittest.TestCase):
    def test_every_clock_gives_the_time_of_the_kernel_and_the_wait(self):
        for clock in "steady_clock", "system_clock", "clock_gettime", "gettimeofday":
            self.assertAlmostEqual(own_times()[clock], KERNEL_US + WAIT_US,
                                   delta=1.2 if clock == "gettimeofday" else 0.2, msg=clock)

    def test_a_launch_takes_its_time_only_once_it_is_waited_for(self):
        self.assertLess(own_times()["launch"], 0.1)
        self.assertAlmostEqual(own_times()["synchronise"], KERNEL_US + WAIT_US, delta=0.2)

    def test_copies_and_pages_that_come_back_take_their_time(self):
        self.assertAlmostEqual(own_times()["copy"], COPY_US, delta=WAIT_US + 0.2)
        self.assertAlmostEqual(own_times()["touch"], RETURN_US, delta=0.2)

    def test_waits_last_as_long_as_asked_on_both_clocks(self):
        real = times(2, "--host-clock", "modelled")
        for wait in WAITS:
            self.assertGreaterEqual(own_times()[wait], 10000, wait)
            self.assertGreater(real[wait], 9900, wait)
            if wait != "spin":
                self.assertLess(own_times()[wait], 10001, wait)

    def test_time_does_not_go_back_after_a_join(self):
        self.assertGreaterEqual(own_times()["joined"], 10000)

    def test_a_slow_loop_reaches_its_deadline(self):
        """At 50 ms a turn, the clock follows real time long before the 1000th reading."""
        self.assertGreaterEqual(own_times()["slow-loop"], 10000)
        self.assertLess(times(2, "--host-clock", "modelled")["slow-loop"] / 50000, 500)

    def test_real_timers_are_warned_of_unless_they_were_chosen(self):
        self.assertGreater(times(1)["steady_clock"], 10 * KERNEL_US)
        self.assertEqual(run("emulate").stderr.count(WARNING), 1)
        self.assertNotIn(WARNING, run("emulate").stdout)
        for clock in "real", "modelled":
            self.assertNotIn(WARNING, run("emulate", "--host-clock", clock).stderr)

    def test_another_clock_is_refused(self):
        for result in (support.run(support.UMX, "emulate", "--host-clock", "fast", "--", "true"),
                       support.run(support.UMX, "emulate", "--", "true", UMX_EMU_HOST_CLOCK="x")):
            self.assertEqual(result.returncode, 2)
            self.assertIn("modelled", result.stderr)


class Trace(unittest.TestCase):
    def test_the_document_gives_time_by_kernel_and_by_transfer(self):
        trace = json.loads(run("trace", "--emulate", "--json").stdout)
        [kernel] = trace["kernels"]
        self.assertAlmostEqual(kernel["modelled_seconds"] * 1e6, 6 * KERNEL_US, delta=0.2)
        transfers = {entry["kind"]: entry for entry in trace["transfers"]}
        for kind, us in ("copy-to-device", COPY_US), ("return-to-host", RETURN_US):
            self.assertEqual((transfers[kind]["count"], transfers[kind]["bytes"]), (1, BYTES))
            self.assertAlmostEqual(transfers[kind]["modelled_seconds"] * 1e6, us, delta=0.1)
        self.assertEqual(transfers["prefetch-to-device"]["bytes"], BYTES)

    def test_the_summary_lists_the_longest_first(self):
        self.assertRegex(run("trace", "--emulate", "--json").stderr,
                         r"Time \[modelled\]\n.*\n +prefetches to the GPU +1 +4 MiB .*\n"
                         r" +pages back to the host .*\n +copies to the GPU .*\n"
                         r" +scale\(double\*\) +6 ")


if __name__ == "__main__":
    support.main()
