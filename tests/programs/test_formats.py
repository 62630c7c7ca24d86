"""ARFF, .npy, .npz and HDF5 files, written by numpy and h5py, against the same table as CSV."""

import gzip
import io
import json
import os
import subprocess
import unittest
import zipfile

import h5py
import numpy as np
from test_hardwire import MODEL, ProgramCase

NAMES = ["a", "b c", "d", "e"]
JETS = ["j_g", "j_q", "j_w", "j_z", "j_t", "j_undef"]
ARFF = (
    "@relation r\n@attribute width numeric\n@attribute height real\n@attribute shape {wide,tall}\n"
)


def npy_header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f4", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


class FormatCase(ProgramCase):
    def npy(self, name, array):
        np.save(self.folder / name, array)
        return self.folder / name

    def npz(self, name, save=np.savez, **arrays):
        save(self.folder / name, **arrays)
        return self.folder / name

    def hdf5(self, name, **arrays):
        with h5py.File(self.folder / name, "w") as file:
            for key, array in arrays.items():
                file.create_dataset(key, data=array, compression="gzip")
        return self.folder / name

    def setUp(self):
        super().setUp()
        try:
            self.run_program("predict", MODEL, "--data", self.hdf5("any.h5", X=np.eye(2)))
        except AssertionError as failure:
            if "without HDF5" not in str(failure):
                raise
            self.skipTest("built without HDF5")


class LaterRows(FormatCase):
    def predict(self, path):
        return self.run_program("predict", MODEL, "--data", path).stdout.split()

    def refused(self, message, path):
        self.assert_refused(message, "predict", MODEL, "--data", path)

    def test_every_type_and_order_agrees_with_numpy(self):
        x = np.random.default_rng(1).integers(0, 4, (300, 2))
        expected = list(np.where(x[:, 1] > x[:, 0], "tall", "wide"))
        for kind in [
            "f2",
            ">f2",
            "f4",
            ">f8",
            "g",
            "i1",
            ">i2",
            "u4",
            ">u8",
            "U3",
            "S3",
        ]:
            for order in "CF":
                with self.subTest(kind + order):
                    array = x.astype(kind, order=order)
                    self.assertEqual(self.predict(self.npy("t.npy", array)), expected)
        for save in (np.savez, np.savez_compressed):
            self.assertEqual(self.predict(self.npz("t.npz", save, X=x.copy("F"))), expected)
        for kind in ["f2", ">f4", "i1", ">u8"]:
            self.assertEqual(self.predict(self.hdf5("t.h5", X=x.astype(kind))), expected)
        packed = self.put("t.gz", gzip.compress(self.npy("t.npy", x.copy("F")).read_bytes()))
        self.assertEqual(self.predict(packed), expected)

    def test_rows_keep_their_order_over_many_batches(self):
        x = np.random.default_rng(2).integers(0, 4, (300_000, 2)).astype("f8")
        y = np.where(x[:, 1] > x[:, 0], b"tall", b"wide")
        for path in [
            self.npz("t.npz", X=x.copy("F"), y=y),
            self.hdf5("t.h5", X=x, y=y),
        ]:
            scores = self.figures("eval", MODEL, "--data", path)
            self.assertEqual([scores["samples"], scores["accuracy"]], [len(x), 1])

    def test_arff_in_all_its_spellings(self):
        text = (
            "\ufeff% note\r\n\r\n@RELATION 'a b'\r\n@Attribute \"height\"\tINTEGER % cm\r\n"
            "@attribute 'it\\'s' string\r\n@attribute day date 'yyyy-MM-dd HH:mm'\r\n"
            "@attribute width REAL\r\n@attribute shape{ wide , 'tall'}\r\n@DATA\r\n"
            "1, 'x, \\'y\\'', '2020-01-02 03:04', 3, wide\r\n%\r\n{0 2, 4 \"tall\"}\r\n{3 1}\r\n"
            "3,?,?,1,tall % last"
        )
        for content in (text.encode(), gzip.compress(text.encode())):
            scores = self.figures("eval", MODEL, "--data", self.put("rows", content))
            self.assertEqual([scores["samples"], scores["accuracy"]], [4, 1])

    def test_arff_faults_name_their_place(self):
        for rows, message in [
            ("%\n1,2,round", ":7:5: column 3"),
            ("1,2,'wide", ":6:5: the quote"),
            ("{1 1, 0 1}", ":6:7: expected an attribute's index"),
            ("\n\n1,x,wide", ':8: column 2 ("height")'),
            ("1,2", ":6: the row has 2 cells"),
            ("1,2,wide,{3}", "--weights"),
            ("", "no rows"),
        ]:
            self.refused(message, self.put("t.arff", f"{ARFF}@data\n{rows}".encode()))

    def test_doubt_names_the_arrays_and_the_way_to_choose(self):
        path = self.npz("t.npz", p=[[0, 1]], q=[[1, 0]])
        self.refused(":FEATURES,LABELS", path)
        self.assertEqual(self.predict(f"{path}:p") + self.predict(f"{path}:q"), ["tall", "wide"])

    def test_a_group_is_no_part_of_a_columns_name(self):
        path = self.hdf5("t.h5", **{"run/width": [0, 1], "run/height": [1, 0]})
        self.assertEqual(self.predict(path), ["tall", "wide"])

    def test_hdf5_columns_are_not_matched_by_their_sorted_places(self):
        model = self.changed_model(column_names=np.array([], "S1"))
        path = self.hdf5("t.h5", width=[0, 1], height=[1, 0])
        self.assert_refused("no order", "predict", model, "--data", path)
        listed = self.run_program("predict", model, "--data", f"{path}:width,height")
        self.assertEqual(listed.stdout.split(), ["tall", "wide"])

    def test_objects_and_infinities_are_refused(self):
        self.refused("astype", self.npz("t.npz", X=np.array([[1, None]])))
        self.refused(":2: column 1", self.npy("t.npy", [[1, 1], [np.inf, 1]]))

    def test_predict_passes_over_labels_that_are_objects(self):
        path = self.npz("t.npz", X=[[0, 1]], y=np.array(["tall"], object))
        self.assertEqual(self.predict(path), ["tall"])
        self.assert_refused("astype", "eval", MODEL, "--data", path)

    def test_no_file_of_the_data_is_overwritten(self):
        images = self.put("t10k-images-idx3-ubyte", b"\0\0\x08\x02\0\0\0\1\0\0\0\2ab")
        labels = self.put("t10k-labels-idx1-ubyte", b"\0\0\x08\x01\0\0\0\1\0")
        for data, out in [
            (self.npy("X_o.npy", [[0, 1]]), self.npy("y_o.npy", ["tall"])),
            (images, labels),
            (self.folder, labels),
            (self.folder, images),
        ]:
            before = out.read_bytes()
            self.assert_refused("overwritten", "report", MODEL, "--data", data, "--out", out)
            self.assertEqual(out.read_bytes(), before)

    def test_truncated_files_are_refused(self):
        x = np.random.default_rng(3).random((500, 2))
        for path in [
            self.npy("t.npy", x),
            self.npz("t.npz", X=x),
            self.hdf5("t.h5", X=x),
        ]:
            self.refused("truncated", self.put("cut", path.read_bytes()[:-20]))

    def test_absurd_sizes_are_refused(self):
        self.refused("truncated", self.put("t.npy", npy_header((2**40, 2))))
        self.refused("limit", self.put("t.gz", gzip.compress(npy_header((2, 2**40, 2**24)))))
        with zipfile.ZipFile(self.folder / "t.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("X.npy", npy_header((2**22, 2)) + bytes(2**25))
        self.refused("256 times", self.folder / "t.npz")
        self.assert_refused("256 times", "info", self.folder / "t.npz")
        for chunks in (None, (1, 2)):
            with h5py.File(self.folder / "t.h5", "w") as file:
                rows = file.create_dataset("X", (2**31, 2), "f4", chunks=chunks)
                if chunks:
                    rows[0] = 1
            self.refused("ever written", self.folder / "t.h5")

    def test_a_corrupt_hdf5_type_is_refused(self):
        path = self.hdf5("t.h5", X=np.zeros(3, [("width", ">f8"), ("height", ">f8")]))
        content = bytearray(path.read_bytes())
        content[content.index(b"height") + 11] = 0x7F  # The top byte of the field's offset.
        self.refused("corrupt", self.put("t.h5", content))

    def test_hdf5_leads_to_no_other_file(self):
        other = str(self.hdf5("other.h5", X=np.eye(2)))
        layout = h5py.VirtualLayout((2, 2), "f8")
        layout[:] = h5py.VirtualSource(other, "X", (2, 2))
        for write in [
            lambda file: file.update(X=h5py.ExternalLink(other, "X")),
            lambda file: file.create_virtual_dataset("X", layout),
            lambda file: file.create_dataset("X", (2, 2), "f8", external=[(other, 0, 32)]),
        ]:
            with h5py.File(self.folder / "t.h5", "w") as file:
                write(file)
            self.refused("not followed", self.folder / "t.h5")


@unittest.skipUnless("HARDWIRE_TRAINER" in os.environ, "needs the examples")
class Training(FormatCase):
    def setUp(self):
        super().setUp()
        random = np.random.default_rng(4)
        self.y = np.arange(60) % 3
        self.x = (random.normal(size=(60, 4)) + self.y[:, None]).astype("f4")
        self.model = self.folder / "model.npz"

    def csv(self, name, names, *columns):
        rows = np.column_stack(columns)
        np.savetxt(self.folder / name, rows, "%.9g", ",", header=",".join(names), comments="")
        return self.folder / name

    def train(self, path, *options, status=0):
        command = [
            os.environ["HARDWIRE_TRAINER"],
            "--data",
            path,
            "--out",
            self.model,
            "--json",
        ]
        result = subprocess.run(
            [*command, "--epochs", "1", *options],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def trained(self, path, *options):
        """The circuit and its thresholds."""
        self.train(path, "--test-share", "0.2", *options)
        with np.load(self.model) as arrays:
            return arrays["words"].tobytes() + arrays["thresholds"].tobytes()

    def test_a_model_of_hdf5_columns_reads_no_file_by_position(self):
        columns = dict(zip("dcba", self.x.T, strict=True))
        self.train(self.hdf5("u.h5", **columns, kind=self.y), status=1)
        path = self.hdf5("t.h5", **columns, label=self.y)
        self.train(path, "--test-share", "0.2")
        named = self.csv("t.csv", "dcba", self.x)
        self.assertEqual(
            self.run_program("predict", self.model, "--data", named).stdout,
            self.run_program("predict", self.model, "--data", path).stdout,
        )
        bare = self.npy("t.npy", self.x)
        self.assert_refused("no order", "predict", self.model, "--data", bare)

    def test_every_format_gives_the_model_of_the_csv_file(self):
        x, y = self.x, self.y
        table = self.csv("t.csv", [*NAMES, "class"], x, y)
        expected = self.trained(table)
        header = "".join(f"@attribute '{name}' real\n" for name in NAMES)
        rows = table.read_text().split("\n", 1)[1]
        arff = f"@relation r\n{header}@attribute class {{0,1,2}}\n@data\n{rows}"
        records = np.rec.fromarrays([y, *x.T], names=["class", *NAMES])
        self.npy("y_train.npy", y)
        for path in [
            self.put("t.arff", arff.encode()),
            self.npy("table.npy", np.column_stack([x, y])),
            self.npy("X_train.npy", x.reshape(-1, 2, 2).copy("F")),
            self.npy("records.npy", records),
            self.npz("a.npz", data=x, target=y.astype("U1"), feature_names=NAMES),
            self.npz("b.npz", X=x, y=np.eye(3, dtype=bool)[y]),
            self.npz("c.npz", **dict(zip(NAMES, x.T, strict=True)), kind=y),
            self.hdf5("a.h5", features=x, labels=y.astype("S1").astype(h5py.string_dtype())),
            self.hdf5("b.h5", table=records),
        ]:
            with self.subTest(path.name):
                self.assertEqual(self.trained(path), expected)

    def test_an_archive_may_hold_both_splits(self):
        x, y = self.x, self.y
        path = self.npz("t.npz", x_train=x[:45], y_train=y[:45], x_test=x[45:], y_test=y[45:])
        accuracy = json.loads(self.train(path).stdout)["accuracy"]
        scores = self.figures("eval", self.model, "--data", path)
        self.assertEqual([scores["samples"], scores["accuracy"]], [15, accuracy])

    def test_the_jet_sets_one_hot_columns_are_its_label(self):
        names = ["j_pt", *NAMES, *JETS]
        rows = np.column_stack([self.x[:, 0] * 2, self.x, np.eye(6)[self.y]]).astype("f4")
        table = self.csv("t.csv", names, rows)
        expected = self.trained(table, "--label", "j_g,j_q,j_w", "--drop", "j_pt")
        for path in [
            self.hdf5("a.z", t_allpar_new=np.rec.fromarrays(rows.T, names=names)),
            self.hdf5(
                "b.h5",
                jets=rows,
                jetFeatureNames=np.array(names, "S"),
                jetImage=np.ones((60, 2, 2)),
            ),
        ]:
            self.assertEqual(self.trained(path, "--features", ",".join(NAMES)), expected)
            answers = self.run_program("predict", self.model, "--data", path).stdout.split()
            later = self.csv("later.csv", names[::-1], rows[:9, ::-1])
            right = np.mean(np.array(answers[:9]) == np.array(JETS)[self.y[:9]])
            self.assertAlmostEqual(
                self.figures("eval", self.model, "--data", later)["accuracy"], right
            )

    def test_the_other_classes_columns_are_no_features(self):
        path = self.csv("t.csv", [*NAMES, "p", "q", "r"], self.x, np.eye(3)[self.y])
        result = self.train(path, "--label", "p,q", status=1)
        self.assertIn("t.csv:4: the label's columns", result.stderr)
        result = self.train(path, "--label", "q", status=1)
        self.assertIn('dropped "p", "r": one-hot together with the label', result.stderr)

    def test_the_data_is_not_overwritten(self):
        self.model = self.npz("t.npz", p=self.x, q=self.y)
        before = self.model.read_bytes()
        self.train(f"{self.model}:p,q", status=1)
        self.assertEqual(self.model.read_bytes(), before)


if __name__ == "__main__":
    unittest.main()
