"""Unstable figures are marked, and no conclusion rests on them. Also the latency sweep."""

import support
from samples import MIB, Case, fleet, mi250x, rows, scale


def unsettle(chosen, uncertainty):
    for row in chosen:
        row.update(stable=False, uncertainty=uncertainty, rounds=3)


def with_sweep(survey):
    survey["machine"]["gpu"]["cache_bytes"] = 8 * MIB
    for size in (4096 << power for power in range(16)):
        time = 70 if size <= 16384 else 150 if size <= 8 * MIB else 280 if size < 32 * MIB else 400
        survey["results"].append(dict(probe="latency", build="xnack-any", xnack=False, status="ok",
                                      basis="measured", kind="device", case="chase", bytes=size,
                                      latency_ns=time))
    return survey


class Conclusions(Case):
    def said(self, survey):
        return " ".join(self.report(self.save(survey))["machines"][0]["conclusions"])

    def test_a_break_even_that_noise_moves_is_withheld(self):
        survey = mi250x("measured")
        self.assertIn("once the GPU reads it 4 times", self.said(survey))
        unsettle(rows(survey, case="break-even"), 0.2)
        said, page = self.said(survey), self.page(self.save(survey))
        self.assertNotIn("once the GPU reads it", said)
        self.assertRegex(said, "NOT CONCLUDED: how often .* between 3 and 7 reads")
        self.assertIn("not concluded: unstable", page.text)
        self.assertNotIn("the copy wins from", page.text)

    def test_a_conclusion_that_holds_despite_the_noise_is_kept_and_marked(self):
        survey = mi250x("measured")
        unsettle(rows(survey, kind="managed", case="read", xnack=False), 0.2)
        self.assertIn("crosses the link at ~25.0 GB/s", self.said(survey))
        page = self.page(self.save(survey))
        self.assertIn("~25.0at 16 MiB", sum(page.rows("managed"), []))
        self.assertIn(("class", "unstable"), page.attributes)
        marked = [line for line in self.records(self.save(survey)) if line["stable"] == "false"]
        self.assertEqual([line["uncertainty"] for line in marked], ["0.2"] * 3)

    def test_an_older_survey_has_no_marks(self):
        page = self.page(support.SOURCE / "tests/released/survey.json")
        self.assertNotIn("~", str(page.tables))
        self.assertNotIn("NOT CONCLUDED", page.text)

    def test_the_levels_are_plotted_and_named(self):
        survey = with_sweep(mi250x("measured"))
        page = self.page(self.save(survey))
        self.assertEqual(page.rows("L2 cache"), [["150", "32 KiB", "8 MiB"]])
        self.assertIn("device: 280 ns at 16 MiB [measured]", page.text)
        unsettle([row for row in rows(survey, case="chase") if row["bytes"] > 8 * MIB], 0.5)
        self.assertRegex(self.said(survey), "2 levels: .* not seen.* leaves out 4 unstable sizes")
        unsettle(rows(survey, case="chase"), 0.5)
        self.assertIn("NOT CONCLUDED: which levels", self.said(survey))


class Peers(Case):
    def surveys(self, share, uncertainty, noisy=1):
        """Four GPUs. The first has that share of the others' speed in device memory."""
        surveys = fleet(mi250x("measured"), 4)
        scale(rows(surveys[0], pages_on="device", probe="zero-copy"), share)
        for survey in surveys[:noisy]:
            unsettle(rows(survey, pages_on="device", probe="zero-copy"), uncertainty)
        return self.save(*surveys)

    def test_a_gap_within_the_noise_is_neither_flagged_nor_cleared(self):
        for share in (0.75, 0.95):
            out = self.surveys(share, 0.2)
            reason, = self.report(out)["gpus"][0]["reasons"]
            self.assertEqual((reason["type"], reason["key"], reason["measure"]),
                             ("note", "stable", "GPU memory"))
            screen = " ".join(self.umx(out).stdout.split())
            self.assertIn("too unstable to tell whether it is slower in: GPU memory", screen)

    def test_a_gap_beyond_the_noise_is_flagged(self):
        flagged, = self.report(self.surveys(0.5, 0.2), status=1)["flagged"]
        self.assertEqual([reason["type"] for reason in flagged["reasons"]], ["slower"])

    def test_noise_well_above_the_limit_needs_no_word(self):
        self.assertEqual(self.report(self.surveys(1, 0.1))["gpus"][0]["reasons"], [])

    def test_a_merged_row_is_unstable_if_half_of_its_gpus_were(self):
        for noisy, stable in ((1, True), (2, False)):
            machine, = self.report(self.surveys(1, 0.06, noisy))["machines"]
            row = rows(machine, kind="device", case="read")[-1]
            self.assertEqual(row.get("stable", True), stable)


if __name__ == "__main__":
    support.main()
