"""The options that shape a core: info, core.json and the simulation must tell one story."""

import json
import unittest

from test_hardwire import MODEL, ProgramCase


class Cores(ProgramCase):
    def test_info_and_the_core_agree_on_every_pipeline(self):
        for pipeline in ["none", "layer", "1"]:
            for extra in [[], ["--encoder-bits", "8"]]:
                options = ["--pipeline", pipeline, *extra]
                with self.subTest(options):
                    rtl = self.folder / "rtl"
                    self.run_program("emit", MODEL, "--out", rtl, "--clock-enable", *options)
                    core = json.loads((rtl / "core.json").read_text())
                    info = self.figures("info", MODEL, *options)
                    self.assertEqual(info["latency"], core["latency"])
                    checked = self.figures("verify", MODEL, "--rtl", rtl, *extra)
                    self.assertEqual((checked["mismatches"], checked["control_errors"]), (0, 0))

    def test_the_cost_is_given_with_and_without_the_encoder(self):
        plain = self.figures("info", MODEL)
        both = self.figures("info", MODEL, "--encoder-bits", "8")
        self.assertEqual((plain["encoder_counted"], both["encoder_counted"]), (False, True))
        self.assertEqual(both["without_encoder"]["estimated_luts"], plain["estimated_luts"])
        self.assertGreater(both["estimated_luts"], plain["estimated_luts"])

    def test_only_rows_that_differ_toggle(self):
        same = self.put("same.csv", b"width,height\n3,1\n3,1\n3,1\n")
        self.assertEqual(self.figures("info", MODEL, "--data", same)["toggles_per_inference"], 0)
        varied = self.figures("info", MODEL, "--data", self.data)
        self.assertGreater(varied["toggles_per_inference"], 0)

    def test_rows_past_those_that_toggle_are_checked_but_not_counted(self):
        first = b"width,height\n" + b"3,1\n" * 4096
        more = self.put("more.csv", first + b"0,2\n3,1\n" * 3000)
        self.assertEqual(self.figures("info", MODEL, "--data", more)["toggles_per_inference"], 0)
        bad = self.put("bad.csv", first + b"3,1\n" * 5000 + b"3,1,7\n")
        self.assertIn(
            "bad.csv:9098", self.run_program("info", MODEL, "--data", bad, status=1).stderr
        )

    def test_a_specialised_model_keeps_its_rows_answers(self):
        rows = self.put("rows.csv", b"width,height,shape\n3,1,wide\n0,2,tall\n1,3,tall\n")
        out = self.folder / "special.npz"
        self.run_program("specialise", MODEL, "--data", rows, "--test", self.data, "--out", out)
        answers = [self.run_program("predict", m, "--data", rows).stdout for m in (MODEL, out)]
        self.assertEqual(answers, ["wide\ntall\ntall\n"] * 2)


if __name__ == "__main__":
    unittest.main()
