"""`hardwire diversity`, on two members: one compares width with height, one does the opposite."""

import os
import unittest
from unittest import mock
from xml.etree import ElementTree

import numpy as np
from test_hardwire import MODEL, ProgramCase


class Diversity(ProgramCase):
    def ensemble(self, second=(1, 0), **changes):
        """Each score is a copy of an input, by a sum of one term."""
        return self.changed_model(
            fields=np.uint32([[2, 0, 0, 0]] * 2 + [[2, 0, 1, 2]] * 4 + [[1, 0, 2, 0]]),
            stages=np.uint32([[1, 0, 2], [1, 0, 2], [2, 1, 1]]),
            stage_names=np.array([b"member0_layer0", b"member1_layer0", b"decision"]),
            operands=np.uint32([0, 1, *second, 2, 3]),
            words=np.uint64([0, 1] * 4),
            outputs=np.uint32([2, 3, 6]),
            decision=np.uint32(6),
            **changes,
        )

    def test_figures_are_those_worked_out_by_hand(self):
        # The members differ on all rows but the tie, and 5 of their 8 votes are wrong.
        self.assertEqual(
            self.figures("diversity", self.ensemble(), "--data", self.data),
            {
                "samples": 4,
                "members": 2,
                "accuracy": 0.5,
                "error": 0.625,
                "disagreement": 0.375,
                "der": 0.6,
                "distinct_disagreement": 0.75,
                "distinct_der": 1.2,
            },
        )

    def test_der_is_undefined_at_zero_error(self):
        data = self.put("right.csv", b"width,height,shape\n3,1,wide\n0,2,tall\n")
        command = ["diversity", self.ensemble(second=(0, 1)), "--data", data]
        self.assertIsNone(self.figures(*command)["der"])
        self.assertIn("der: undefined", self.run_program(*command).stdout)

    def test_the_plot_is_xml_with_the_names_as_text(self):
        name, plot = "`date` <&> 5%", self.folder / "votes.svg"
        model = self.ensemble(class_names=np.array([b"wide", name.encode()]))
        self.run_program("diversity", model, "--data", self.data, "--plot", plot)
        self.assertIn(name, list(ElementTree.parse(plot).getroot().itertext()))

    def test_refusals_name_their_cause(self):
        self.assert_refused("not an ensemble", "diversity", MODEL, "--data", self.data)
        command = ["diversity", self.ensemble(), "--data"]
        self.assert_refused("no labels", *command, self.put("bare.csv", b"width,height\n1,2\n"))
        self.assert_refused(".svg", *command, self.data, "--plot", self.data, status=2)
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assert_refused("gnuplot", *command, self.data, "--plot", self.folder / "a.svg")


if __name__ == "__main__":
    unittest.main()
