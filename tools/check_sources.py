"""Checks what no compiler does: which folder includes which, and the manual's snippets and links."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Back ends know circuits and no family. docs/architecture.md gives the reasons.
MAY_INCLUDE = {
    "circuit": set(),
    "model": {"circuit"},
    "cpu": {"circuit"},
    "rtl": {"circuit"},
    "data": {"circuit"},
    "train": {"circuit", "model", "data", "cpu"},
    "io": {"circuit", "model", "data"},
    "analysis": {"circuit", "model", "data", "cpu", "rtl", "train", "io"},
}

SNIPPET = re.compile(r"(?:<!-- from (\S+) -->\n)?```cpp\n(.*?)```", re.DOTALL)
CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def include_faults() -> Iterator[str]:
    for header in sorted(ROOT.glob("include/hardwire/*/**/*.hpp")):
        own = header.relative_to(ROOT).parts[2]
        for folder in re.findall(r"#include <hardwire/(\w+)/", header.read_text()):
            if folder != own and folder not in MAY_INCLUDE[own]:
                yield f"{header.relative_to(ROOT)}: {own}/ may not include {folder}/"


def dispatch_faults() -> Iterator[str]:
    """The program is compiled for any processor, so these would run at a fraction of its speed."""
    for source in sorted(ROOT.glob("tools/hardwire/*.?pp")):
        if re.search(r"(?<!`)cpu::(loaded|loaded_model|encode)\b", source.read_text()):
            yield f"{source.relative_to(ROOT)}: use simd_engine and simd_encoder from engine.hpp"


def snippet_faults() -> Iterator[str]:
    for page in PAGES:
        for source, code in SNIPPET.findall(page.read_text()):
            if not source:
                yield f"{page.name}: a C++ snippet does not say which file it is from"
                continue
            # Each test uses up the iterator, so the lines must come in order.
            lines = (line.strip() for line in (ROOT / source).read_text().splitlines())
            for line in filter(None, map(str.strip, code.splitlines())):
                if line not in lines:
                    yield f"{page.name}: {source} does not have this line here: {line}"
                    break


def anchors_of(page: Path) -> set[str]:
    """As GitHub names them."""
    headings = re.findall(r"^#+ (.+)", CODE_BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def link_faults() -> Iterator[str]:
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", CODE_BLOCK.sub("", page.read_text()))
        for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                yield f"{page.name}: the link to {link} leads nowhere"


if __name__ == "__main__":
    faults = [*include_faults(), *dispatch_faults(), *snippet_faults(), *link_faults()]
    sys.exit("\n".join(faults) or None)
