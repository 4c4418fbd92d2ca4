"""Reads the Markdown pages: their commands, their links, and the sessions that they show.

A comment before a console block starts a session, which the later console blocks of that page go on with:

    <!-- example: nbody, with: gpu nvcc -->

It runs in a copy of that folder of examples/; test_docs.py lists what `with` may name. In the output shown,
`...` stands for any text, and line breaks, times and the kind of sandbox may differ. After
`<!-- numbers vary -->`, so may all numbers of the next block.
"""

import re
from dataclasses import dataclass, field

from conftest import ROOT

PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("examples/**/*.md")),
]
FENCED = re.compile(r"(?ms)^(?P<fence>`{3,})(?P<language>\w*)\n(?P<body>.*?)^(?P=fence)$")
MARK = re.compile(
    r"<!-- (?:example: (?P<example>[\w-]+)(?:, with: (?P<needs>.*?))?|(?P<vary>numbers vary)) -->"
)
SPAN = re.compile(r"(`+)(.+?)\1", re.S)
NUMBER = r"-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan\b|inf\b)"


@dataclass
class Step:
    command: str
    shown: str
    numbers_vary: bool = False

    def fits(self, output):
        def plain(text):
            text = re.sub(r"\bin [\d.]+ s\b", "in TIME", " ".join(text.split()))
            text = re.sub(r"in a ptrace sandbox|in a copy under Landlock", "in an overlay sandbox", text)
            return re.sub(NUMBER, "0", text) if self.numbers_vary else text

        pieces = [re.escape(piece.strip()) for piece in plain(self.shown).split("...")]
        return re.fullmatch(".*".join(pieces), plain(output)) is not None


@dataclass
class Session:
    name: str
    example: str
    needs: list
    steps: list = field(default_factory=list)


def prose_of(page):
    return FENCED.sub("", page.read_text())


def steps_in(block, numbers_vary):
    parts = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block)
    return [Step(command, shown, numbers_vary) for command, shown in parts]


def sessions_in(page):
    """The page's sessions, and the console blocks that come before the first."""
    text = page.read_text()
    sessions, unmarked, numbers_vary, start = [], [], False, 0
    for block in FENCED.finditer(text):
        for mark in MARK.finditer(text, start, block.start()):
            numbers_vary |= bool(mark["vary"])
            if mark["example"]:
                name = f"{page.stem}-{len(sessions) + 1}-{mark['example']}"
                sessions.append(Session(name, mark["example"], (mark["needs"] or "").split()))
        start = block.end()
        if block["language"] == "console":
            (sessions[-1].steps if sessions else unmarked).extend(steps_in(block["body"], numbers_vary))
            numbers_vary = False
    return sessions, unmarked


def code_lines_in(page):
    """Each line of a block, and each span of code in the prose."""
    blocks = [block["body"].replace("\\\n", " ") for block in FENCED.finditer(page.read_text())]
    spans = [" ".join(span[2].split()) for span in SPAN.finditer(prose_of(page))]
    return [line for block in blocks for line in block.splitlines()] + spans


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links_in(page):
    broken = []
    for link in re.findall(r"(?<!\\)\]\((?!\w+:)([^)\s]+)\)", SPAN.sub("code", prose_of(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors_in(target)):
            broken.append(link)
    return broken
