"""`hardwire new`. The trainer takes a minute to compile, so a script stands in for it here."""

import os
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

import numpy as np
from test_hardwire import MODEL, ProgramCase

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FAMILIES = ["dwn", "logicnet", "polylut", "neuralut", "uleen", "bthowen", "ttn"]
AWKWARD = """a b;"c" ${d} $<e> [f ]=] #'\\"""


class New(ProgramCase):
    def table(self, name="table.csv", label="label", rows=600, copies=1):
        values = np.random.default_rng(1).normal(size=(rows, 3)).round(4)
        lines = [f"id,x,y,z,leak\\,{label}"]
        for x, y, z in np.tile(values, (copies, 1)):
            lines.append(f"{len(lines)},{x},{y},{z},{'hot' if x > y else 'cold'},{int(x > y)}")
        return self.put(name, "\n".join(lines).encode())

    def header(self, name, data, *options):
        self.run_program("new", self.folder / name, "--data", data, *options)
        return (self.folder / name / "model.hpp").read_text()

    def tool(self, *command, status=0):
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout

    def images(self):
        (self.folder / "images").mkdir()
        pixels = np.random.default_rng(1).bytes(30 * 36)
        self.put("images/train-images-idx3-ubyte", struct.pack(">4I", 0x803, 30, 6, 6) + pixels)
        self.put("images/train-labels-idx1-ubyte", struct.pack(">2I", 0x801, 30) + b"\0\1\2" * 10)
        return self.folder / "images"

    def test_every_family_compiles_and_keeps_to_its_budget(self):
        label = 'is "it" */ ??/ \\'
        table = self.table(label='"' + label.replace('"', '""') + '"')
        cases = [(table, 3, ["--label", label]), (self.images(), 36, [])]
        includes, checks = {"#include <hardwire/model/facts.hpp>"}, []
        for family in FAMILIES:
            for data, features, options in cases:
                name = f"{family}_{features}"
                luts = features * (3000 if family == "ttn" else 60)
                text = self.header(name, data, "--family", family, "--luts", str(luts), *options)
                includes.update(re.findall(r"#include .*", text))
                bound = int(re.search(r"at most (\d+) LUTs", text)[1])
                self.assertLessEqual(bound, luts)
                # A DWN is held to its mapped count, which is far below the type's bound.
                relation = ">=" if family == "dwn" else "=="
                checks.append(
                    f"namespace {name} {{ {re.sub('#.*', '', text)}"
                    f"static_assert(hw::lut_bound<model> {relation} {bound});"
                    f"static_assert(model::topology.features == {features}); }}"
                )
        checks.append(f'static_assert(uleen_3::model::preparation.label == R"({label})");')
        source = self.put("all.cpp", "\n".join([*sorted(includes), *checks]).encode())
        self.tool(
            os.environ.get("CXX", "c++"), "-std=c++20", "-fsyntax-only", "-I", INCLUDE, source
        )

    def test_the_header_says_what_is_left_out_and_why(self):
        text = self.header("once", self.table())
        self.assertIn('Left out: "id": only a row number', text)
        self.assertIn('Left out: "leak\\134": alone gives the label away', text)
        self.assertIn(".test_share = 0.2F", text)
        self.assertNotIn(".deduplicate", text)
        self.assertIn(".deduplicate = true", self.header("twice", self.table(rows=1100, copies=2)))

    def test_a_refusal_writes_nothing(self):
        project, data = self.folder / "project", self.table()
        self.assert_refused("not an empty folder", "new", self.folder, "--data", data)
        self.assert_refused("not an empty folder", "new", data, "--data", data)
        self.assert_refused("raise --luts", "new", project, "--data", data, "--luts", "3")
        self.assert_refused("--label", "new", project, "--data", data, "--label", "x")
        self.assert_refused("absent.csv", "new", project, "--data", self.folder / "absent.csv")
        self.assert_refused("ttn", "new", project, "--data", data, "--family", "oak", status=2)
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"data.csv", "table.csv"})

    def test_the_project_finds_this_hardwire(self):
        self.header("my project", self.table())
        self.tool("cmake", "-S", "my project", "-B", "build")
        cache = (self.folder / "build/CMakeCache.txt").read_text()
        found = Path(re.search("hardwire_DIR:PATH=(.*)", cache)[1])
        self.assertTrue(
            found.is_relative_to(Path(os.environ["HARDWIRE_PROGRAM"]).resolve().parents[1])
        )

    def test_the_steps_run_again_only_after_a_change(self):
        data = self.table(AWKWARD + ".csv")
        self.header("project", data)
        shutil.copy(MODEL, self.folder / "trained.npz")
        script = b'#!/bin/sh\nprintf "trained on %s." "$2"\ncp trained.npz "$4"\n'
        trainer = self.put("trainer", script)
        trainer.chmod(0o755)
        program = os.environ["HARDWIRE_PROGRAM"]
        steps = [
            "cmake",
            f"-Dtrainer={trainer}",
            f"-Dhardwire={program}",
            "-P",
            "project/steps.cmake",
        ]
        first = self.tool(*steps)
        self.assertIn(f"trained on {data}.", first)
        self.assertIn("mismatches: 0", first)
        self.assertEqual((self.folder / "project/model.npz").read_bytes(), MODEL.read_bytes())
        self.assertTrue((self.folder / "project/rtl/core.json").exists())
        self.assertEqual(self.tool(*steps), "")
        data.write_text(data.read_text() + "\n")
        self.assertEqual(self.tool(*steps), first)
        trainer.write_bytes(b'#!/bin/sh\necho broken > "$4"\n')
        self.tool(*steps, status=1)
        self.assertEqual((self.folder / "project/model.npz").read_bytes(), MODEL.read_bytes())

    def test_the_steps_notice_labels_in_a_file_of_their_own(self):
        rows, labels = np.random.default_rng(1).normal(size=(30, 2)), np.arange(30) % 2
        np.savez(self.folder / "both.npz", a=rows, b=labels)
        np.save(self.folder / "X.npy", rows)
        np.save(self.folder / "y.npy", labels)
        shutil.copy(MODEL, self.folder / "trained.npz")
        self.put("trainer", b'#!/bin/sh\necho trained\ncp trained.npz "$4"\n').chmod(0o755)
        programs = ["-Dtrainer=./trainer", "-Dhardwire=" + os.environ["HARDWIRE_PROGRAM"]]
        for data, changed in [
            (self.images(), "images/train-labels-idx1-ubyte"),
            (self.folder / "X.npy", "y.npy"),
            (self.folder / "both.npz:a,b", "both.npz"),
        ]:
            project = "project" + Path(changed).stem
            self.header(project, data)
            steps = ["cmake", *programs, "-P", project + "/steps.cmake"]
            self.assertIn("trained", self.tool(*steps))
            self.assertEqual(self.tool(*steps), "")
            self.put(changed, b"other")
            self.assertIn("trained", self.tool(*steps))


if __name__ == "__main__":
    unittest.main()
