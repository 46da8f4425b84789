"""`umx advise --profile`: what a survey saw overrides what is documented."""

import copy
import json

import support
from asking import WithFiles, advice, ask, strategy, term

NVIDIA = support.SOURCE / "docs" / "examples" / "survey-nvidia.json"
BUFFER = "--size 1GiB --steps 10 --cpu write --gpu read"


def survey(*rows, emulated=False):
    gpu = {"platform": "mi250x", "target": "gfx90a:sramecc+:xnack-", "memory_bytes": 2**36,
           "svm": True, "cpu_access": True}
    return {"schema": "umx-survey", "version": 1, "machine": {"emulated": emulated, "gpu": gpu},
            "results": [{"xnack": True, "status": "ok", **row} for row in rows]}


def copy_in(size, seconds, **more):
    return {"probe": "zero-copy", "kind": "pinned", "case": "copy-to-device", "bytes": size,
            "seconds": seconds, **more}


class Profile(WithFiles):
    def entry(self, document, name, options=""):
        return strategy(advice(f"{BUFFER} {options} --profile", self.save(document)), name)

    def test_a_measured_survey_gives_its_own_rates(self):
        row = next(row for row in json.loads(NVIDIA.read_text())["results"]
                   if (row["kind"], row.get("case"), row.get("bytes"))
                   == ("pinned", "copy-to-device", 2**26))
        document = advice("--size 64MiB --passes 5 --atomics f32 --profile", NVIDIA)
        found = term(strategy(document, "copy-pinned"), "copy to the device")
        self.assertEqual((found["seconds_each"], found["basis"]), (row["seconds"], "measured"))
        self.assertTrue(strategy(document, "zero-copy")["valid"])
        self.assertEqual(strategy(document, "device")["cause"], "fault")
        self.assertEqual(strategy(document, "managed-coarse")["cause"], "unavailable")
        self.assertNotIn("seconds", strategy(document, "managed"))

    def test_a_slow_copy_changes_the_pick(self):
        rows = copy_in(2**31, 2), copy_in(2**29, 0.5), copy_in(2**30, 9, numa_node=1), \
            copy_in(2**30, 9, xnack=False), copy_in(2**30, 9, correct=False)
        document = advice(f"{BUFFER} --xnack on --profile", self.save(survey(*rows)))
        self.assertEqual(document["best"], "zero-copy")
        self.assertEqual(term(strategy(document, "copy-pinned"), "copy to")["seconds_each"], 1)
        self.assertEqual(term(document["strategies"][0], "link")["basis"], "documented")

    def close_call(self, copy_seconds, **noise):
        """A read of 1 GiB in place takes 40 ms."""
        read = {**copy_in(2**30, 0.04), "case": "read"}
        return self.save(survey(copy_in(2**30, copy_seconds, **noise), read))

    def test_a_lead_within_the_noise_is_not_concluded(self):
        noisy = dict(stable=False, uncertainty=0.3)
        for seconds, noise, doubted in ((0.045, {}, False), (0.045, noisy, True),
                                        (0.045, dict(stable=True, uncertainty=0.04), False),
                                        (0.09, noisy, False)):
            file = self.close_call(seconds, **noise)
            document = advice(f"{BUFFER} --profile", file)
            self.assertEqual(document["best"], "zero-copy")
            self.assertEqual("copy-pinned" in document.get("within_noise", []), doubted)
            self.assertEqual("varied by up to 30%" in " ".join(document["notes"]), noise is noisy)
            screen = ask(f"{BUFFER} --profile", file).stdout
            self.assertEqual(("NOT CONCLUDED" in screen, "Use zero-copy" in screen),
                             (doubted, not doubted))

    def test_noise_neither_changes_nor_clears_a_call_site(self):
        use = {"launches": 10, "steps": 10, "waits": 10, "passes": 1.0, "fraction": 1.0,
               "cpu": "write", "gpu": "read", "atomics": "none", "bytes_read": 10 * 2**30,
               "bytes_written": 0}
        trace = self.save({
            "schema": "umx-trace", "version": 1, "basis": "modelled", "findings": [],
            "machine": {"xnack": "on", "gpu": {"platform": "MI250X"}},
            "allocations": [{"call": "hipHostMalloc", "kind": "pinned", "bytes": 2**30, "use": use,
                             "site": {"text": "app.hip:1"}}]}, "trace.json")
        for seconds, quiet, noisy in ((0.01, "change", "change"), (0.032, "change", "unsure"),
                                      (0.04, "keep", "unsure"), (0.09, "keep", "keep")):
            sites = [advice("--trace", trace, "--profile", self.close_call(seconds, **noise))
                     ["sites"][0] for noise in ({}, dict(stable=False, uncertainty=0.3))]
            self.assertEqual([site["verdict"] for site in sites], [quiet, noisy], seconds)
            self.assertEqual("too unstable" in json.dumps(sites[1]), noisy == "unsure")

    def test_an_emulated_survey_is_never_measured(self):
        file = self.save(survey(copy_in(2**30, 0.01), emulated=True))
        self.assertEqual(advice(f"{BUFFER} --profile", file)["target"]["basis"], "modelled")
        self.assertNotIn("measured", ask(f"{BUFFER} --all --profile", file).stdout)

    def test_pages_that_stay_on_the_gpu_move_once(self):
        row = {"probe": "placement", "kind": "managed", "gpu_access": "migrate"}
        for cpu_access, trips in ("migrate", 10), ("zero-copy", 1):
            managed = self.entry(survey({**row, "cpu_access": cpu_access}), "managed")
            self.assertEqual(term(managed, "faults")["count"], trips)

    def test_what_went_wrong_in_the_survey_is_rejected(self):
        atomics = {"probe": "atomics", "space": "global", "method": "hardware"}
        for row, options, cause in [
            ({"probe": "placement", "status": "fault", "gpu_access": "fault"}, "", "fault"),
            ({"probe": "placement", "status": "unsupported"}, "", "unavailable"),
            ({"probe": "placement", "grain": "coarse"}, "--shared", "stale-data"),
            ({"probe": "coherence", "coherent": False}, "--shared", "stale-data"),
            ({**atomics, "type": "u32", "lost_updates": 3}, "--atomics int", "lost-atomics"),
        ]:
            document = survey(copy_in(1, 1), {"kind": "managed", **row})
            entry = self.entry(document, "managed", options)
            self.assertEqual((entry["cause"], entry["basis"]), (cause, "measured"))
        kept = survey({**atomics, "kind": "managed", "type": "f32", "lost_updates": 0})
        self.assertTrue(self.entry(kept, "managed", "--atomics f32")["valid"])
        self.assertFalse(self.entry(kept, "managed", "--atomics f64")["valid"])

    def test_a_file_from_windows_reads_the_same(self):
        file = self.save(b"\xef\xbb\xbf" + NVIDIA.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(advice(f"{BUFFER} --profile", file)["strategies"],
                         advice(f"{BUFFER} --profile", NVIDIA)["strategies"])

    def test_a_target_id_cannot_add_to_the_printed_command(self):
        document = survey(copy_in(1, 1))
        document["machine"]["gpu"]["target"] = "gfx90a; echo:xnack+"
        flags = self.entry(document, "device")["compiler_flags"]
        self.assertEqual(flags, ["--offload-arch=gfx90a"])

    def test_damage_is_placed(self):
        good = survey(copy_in(1, 1))
        alien = copy.deepcopy(good)
        alien["machine"]["gpu"]["platform"] = "unknown"
        for content, place in [
            (NVIDIA.read_bytes()[:5000], "line"), ({**good, "version": 2}, "newer"),
            ({**good, "schema": "umx-trace"}, "umx-survey"), ({**good, "results": 1}, '"results"'),
            ({**good, "machine": {"emulated": False}}, "machine.gpu"), (alien, "gpu.platform"),
            (survey(copy_in(1, 1), copy_in(1, "fast")), "results[1].seconds"),
            (survey(copy_in(-1, 1)), "results[0].bytes"), (survey(), "no probe ran"),
        ]:
            with self.subTest(place):
                file = self.save(content)
                self.assert_refused(ask(f"{BUFFER} --profile", file), file, place)
        self.assert_refused(ask(f"{BUFFER} --xnack off --profile", self.save(good)), "XNACK off")


if __name__ == "__main__":
    support.main()
