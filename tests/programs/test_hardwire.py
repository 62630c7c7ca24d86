"""The hardwire program as users' scripts see it: output, JSON keys, errors and exit statuses.

The model has the columns width and height, each coded 0 to 3. Its outputs are width - height,
height - width and the class, "wide" or "tall".
"""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

MODEL = Path(__file__).resolve().parents[1] / "io/fixtures/version1.npz"
COMMANDS = ["info", "eval", "predict", "emit", "verify", "synth", "bench", "export"]


class ProgramCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.data = self.put(
            "data.csv", b"width,height,shape\n3,1,wide\n0,2,tall\n9,,tall\n1,1,dot\n"
        )

    def put(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def changed_model(self, **changes):
        with np.load(MODEL) as arrays:
            np.savez(self.folder / "changed.npz", **{**arrays, **changes})
        return self.folder / "changed.npz"

    def run_program(self, *arguments, status=0, stdin=None):
        command = [os.environ["HARDWIRE_PROGRAM"], *arguments]
        result = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def figures(self, *arguments):
        return json.loads(self.run_program(*arguments, "--json").stdout)

    def assert_refused(self, message, *arguments, status=1):
        result = self.run_program(*arguments, status=status)
        self.assertIn(message, result.stderr)
        self.assertEqual(result.stdout, "")


class Program(ProgramCase):
    def test_every_command_has_help(self):
        for command in COMMANDS:
            self.assertIn(command, self.run_program("--help").stdout)
            self.assertIn("MODEL", self.run_program(command, "--help").stdout)

    def test_wrong_usage_exits_with_2(self):
        self.assert_refused("command", status=2)
        self.assert_refused("evaluate", "evaluate", status=2)
        self.assert_refused("MODEL", "info", status=2)
        self.assert_refused("--data", "eval", MODEL, status=2)
        self.assert_refused("--data or --hex", "predict", MODEL, status=2)
        self.assert_refused("excludes", "predict", MODEL, "--data", "a", "--hex", "b", status=2)
        self.assert_refused("--batch", "bench", MODEL, "--batch", "0", status=2)

    def test_info_gives_the_shape(self):
        info = self.figures("info", MODEL)
        self.assertEqual([info[key] for key in ("in_bits", "out_bits", "latency")], [4, 7, 2])
        self.assertEqual([stage["kind"] for stage in info["stages"]], ["lookup", "sum", "argmax"])
        self.assertIn("classes: wide, tall\n", self.run_program("info", MODEL).stdout)

    def test_verify_finds_the_encoder_of_an_emitted_core(self):
        # At 2 bits the ports are as wide as those of the core without an encoder.
        for bits in ("2", "8"):
            options = ["--encoder-bits", bits, "--pipeline", "1"]
            self.run_program("emit", MODEL, "--out", self.folder / bits, *options)
            core = json.loads((self.folder / bits / "core.json").read_text())
            self.assertEqual(core["latency"], self.figures("info", MODEL, *options)["latency"])
            verdict = self.figures("verify", MODEL, "--rtl", self.folder / bits, "--samples", "50")
            self.assertEqual([verdict[key] for key in ("samples", "mismatches")], [50, 0])

    def test_eval_counts_an_unseen_class_as_wrong(self):
        scores = self.figures("eval", MODEL, "--data", self.data)
        self.assertEqual([scores[key] for key in ("samples", "accuracy", "unseen")], [4, 0.5, 1])

    def test_predict_prints_classes_or_scores(self):
        predict = ["predict", MODEL, "--data", self.data]
        self.assertEqual(self.run_program(*predict).stdout, "wide\ntall\nwide\nwide\n")
        self.assertEqual(self.run_program(*predict, "--scores").stdout, "2,-2\n-2,2\n2,-2\n0,0\n")

    def test_predict_agrees_with_numpy_over_many_batches_from_a_pipe(self):
        rows = np.random.default_rng(1).integers(0, 4, (10_001, 2))
        text = "Height;Width;Shape\n" + "".join(f"{h};{w};\n" for w, h in rows)
        result = self.run_program("predict", MODEL, "--data", "/dev/stdin", stdin=text)
        expected = np.where(rows[:, 1] > rows[:, 0], "tall", "wide")
        self.assertEqual(result.stdout.split(), list(expected))

    def test_predict_maps_input_words_to_output_words(self):
        words = self.put("in.hex", "".join(f"{word:X}\r\n\r\n" for word in range(16)).encode())
        differences = [word % 4 - word // 4 for word in range(16)]
        expected = [f"{d % 8 | -d % 8 << 3 | (d < 0) << 6:02x}" for d in differences]
        self.assertEqual(
            self.run_program("predict", MODEL, "--hex", words).stdout.split(), expected
        )
        self.assert_refused("in.hex:2:1:", "predict", MODEL, "--hex", self.put("in.hex", b"1\nz\n"))

    def test_a_late_bad_row_leaves_no_answers(self):
        good = b"3,1,wide\n0,2,tall\n" * 150_000  # More answers than wait in memory.
        answers = self.run_program("predict", MODEL, "--data", self.put("a.csv", good)).stdout
        self.assertTrue(answers == "wide\ntall\n" * 150_000)
        bad = self.put("a.csv", good + b"1,inf,wide\n")
        for command in ("predict", "eval"):
            self.assert_refused("a.csv:300001: column 2", command, MODEL, "--data", bad)
        words = self.put("a.hex", b"1\n" * 10_000 + b"z\n")
        self.assert_refused("a.hex:10001:1:", "predict", MODEL, "--hex", words)

    def test_memory_does_not_grow_with_the_file(self):
        def peak_kilobytes(piece, *arguments):
            command = [os.environ["HARDWIRE_PROGRAM"], *arguments, "/dev/stdin"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as run:
                peaks = []
                for rows in (500_000, 2_000_000):
                    run.stdin.write(piece * rows)
                    status = Path(f"/proc/{run.pid}/status").read_text()
                    peaks.append(int(status.split("VmHWM:")[1].split()[0]))
            self.assertEqual(run.returncode, 0)
            return peaks

        if b"__asan_init" in Path(os.environ["HARDWIRE_PROGRAM"]).read_bytes():
            self.skipTest("the sanitizer keeps freed memory")
        for piece, *arguments in [
            (b"3,1,wide\n", "predict", MODEL, "--data"),
            (b"3,1,wide\n", "eval", MODEL, "--data"),
            (b"7\n", "predict", MODEL, "--hex"),
        ]:
            early, late = peak_kilobytes(piece, *arguments)
            self.assertLess(late - early, 3000, arguments)

    def test_bench_gives_a_time(self):
        self.assertGreater(self.figures("bench", MODEL, "--seconds", "0.001")["ns_per_sample"], 0)

    def test_export_writes_a_header_but_not_over_the_model(self):
        header = self.folder / "new/shapes.hpp"
        self.run_program("export", MODEL, "--out", header, "--name", "my net")
        self.assertIn("hardwire::circuit my_net_circuit", header.read_text())
        model = self.put("model.npz", MODEL.read_bytes())
        self.assert_refused("overwritten", "export", model, "--out", model)
        self.assertEqual(model.read_bytes(), MODEL.read_bytes())

    def test_bad_data_are_refused(self):
        for message, content in [("4 columns", b"1,2,3,4\n"), ("no labels", b"1,2\n")]:
            self.assert_refused(message, "eval", MODEL, "--data", self.put("bad.csv", content))
        self.assert_refused("No such file", "eval", MODEL, "--data", self.folder / "absent.csv")

    def test_a_file_saved_again_by_numpy_with_an_unknown_array_opens(self):
        model = self.changed_model(later=np.zeros(3), name=np.bytes_(b"caf\xe9"))
        self.assertEqual(self.figures("info", model)["name"], "caf\ufffd")

    def test_a_model_with_no_decision_gives_scores_alone(self):
        model = self.changed_model(decision=np.uint32(2**32 - 1), class_names=np.array([], "S1"))
        self.assert_refused("--scores", "predict", model, "--data", self.data)
        scores = self.run_program("predict", model, "--data", self.data, "--scores").stdout
        self.assertEqual(scores.split()[1], "-2,2,1")
        self.assertIn("ns_per_sample", self.figures("bench", model, "--seconds", "0.001"))

    def test_bad_model_files_are_refused(self):
        sound = MODEL.read_bytes()
        huge = bytearray(sound)
        for size_field in (22, sound.index(b"PK\1\2") + 24):  # A zip states each size twice.
            struct.pack_into("<I", huge, size_field, 0xFFFF_FFF0)
        self.assert_refused("No such file", "info", self.folder / "absent.npz")
        self.assert_refused("truncated", "info", self.put("cut.npz", sound[:-40]))
        self.assert_refused("limit", "info", self.put("huge.npz", huge))
        for message, change in [
            ("newer", {"format_version": np.uint32(2)}),
            ("an output is not a field", {"outputs": np.array([99], np.uint32)}),
            ("a class has no name", {"class_names": np.array([b"one"])}),
            ('"|O"', {"name": np.array([{}], object)}),
        ]:
            self.assert_refused(message, "info", self.changed_model(**change))


if __name__ == "__main__":
    unittest.main()
