"""Checks that every installed header compiles alone. Usage: headers.py [--full]

By default clang reads them all once, each as a module that sees only those of ours that it includes.
Other libraries' headers are read first and seen by all, so a missing <vector> goes unnoticed.
--full notices that too: it runs $CXX, or g++, on each header, which takes minutes.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted(ROOT.glob("include/**/*.hpp")) + sorted(ROOT.glob("tools/**/*.hpp"))
FLAGS = ["-std=c++20", "-fsyntax-only", "-w", f"-I{ROOT}/include", f"-I{ROOT}/tools"]
FLAGS += ["-isystem/usr/include/eigen3", "-isystem/usr/include/hdf5/serial", "-xc++", "-"]


def compiles(compiler, source, *flags, quiet=False):
    command = [compiler, *flags, *FLAGS]
    run = subprocess.run(command, input=source, text=True, capture_output=quiet, check=False)
    return run.returncode == 0


def compile_as_modules(headers, quiet=False):
    text = "".join(header.read_text() for header in headers)
    theirs = dict.fromkeys(re.findall(r"^#include <(?!hardwire/).*>", text, re.MULTILINE))
    source = "\n".join([*theirs, *(f'#include "{header}"' for header in headers)])
    modules = (f'module m{i} {{ header "{path}" export * }}\n' for i, path in enumerate(headers))
    with tempfile.NamedTemporaryFile("w", suffix=".modulemap") as module_map:
        module_map.write(f"module hardwire {{\n{''.join(modules)}}}\n")
        module_map.flush()
        return compiles(
            "clang++-19",
            source,
            "-Xclang=-fmodules-local-submodule-visibility",
            "-fmodule-name=hardwire",
            f"-fmodule-map-file={module_map.name}",
            quiet=quiet,
        )


def notices_a_missing_include():
    with tempfile.TemporaryDirectory() as folder:
        first, second = Path(folder, "first.hpp"), Path(folder, "second.hpp")
        first.write_text("#pragma once\nstruct thing {};\n")
        second.write_text("#pragma once\ninline thing one;\n")
        return not compile_as_modules([first, second], quiet=True)


def compile_each(headers):
    def alone(header):
        return compiles(os.environ.get("CXX", "g++"), f'#include "{header}"\n')

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(alone, headers)))


if __name__ == "__main__":
    if sys.argv[1:] == ["--full"]:
        sys.exit(not compile_each(HEADERS))
    if not notices_a_missing_include():
        sys.exit("clang accepted a header that lacks an include, so this check means nothing")
    sys.exit(not compile_as_modules(HEADERS))
