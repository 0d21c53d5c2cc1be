#!/usr/bin/env python3
"""Times each command on inputs of unusual shapes, and prints Markdown.

With several sizes, it also shows whether time grows faster than the input.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inputs import ENCODINGS, Inputs
from lab import TOP, Lab, parser_for
from timing import StepError, Word, hardware, markdown, say, timed

PIPELINES = ("default", "afrl2006", "limsi2004")
# Some clips hold no speech, and most voices are not the one that is verified.
FINISHED = (0, 1, 3)
LONG = ("4 hours", "4 hours of Opus", "4 hours of MP3")
# One file, or one model with a long list: these are also run on one thread.
SINGLE = re.compile("hours|score, 2 s clips")


class Commands:
    """Each method prepares a command, and returns its words."""

    def __init__(self, inputs: Inputs, pipeline: str) -> None:
        self.inputs = inputs
        self.lab = inputs.lab
        self.pipeline = pipeline
        self.out: list[Word] = ["--out", inputs.folder / "out"]

    def path(self, name: str) -> Path:
        return self.inputs.files(name)[0].parent

    def database(self) -> list[Word]:
        for old in self.inputs.folder.glob("speakers.db*"):
            old.unlink()
        return ["--db", self.inputs.folder / "speakers.db"]

    def enroll(self, name: str) -> list[Word]:
        system = self.lab.system(self.pipeline)
        return ["enroll", "anna", self.path(name), "--force", *system, *self.database()]

    def enroll_many(self) -> list[Word]:
        calls = self.inputs.calls
        # Each has a span of their own, since the same audio may not belong to two speakers.
        rows = [
            {"path": str(calls[n % len(calls)]), "speaker": f"s{n}", "start": f"{n / 2000:.4f}"}
            for n in range(self.inputs.count(10_000))
        ]
        listed = self.lab.recording_list("speakers.tsv", rows)
        return ["enroll", "--list", listed, *self.lab.system(self.pipeline), *self.database()]

    def with_one_speaker(self) -> list[Word]:
        database = self.database()
        self.lab.earmark(
            "enroll", "anna", self.lab.calls[0], *self.lab.system(self.pipeline), *database
        )
        return database

    def verify(self, name: str) -> list[Word]:
        return ["verify", "anna", self.path(name), *self.with_one_speaker()]

    def scan(self, name: str) -> list[Word]:
        return ["scan", self.path(name), *self.with_one_speaker()]

    def scan_for_many(self) -> list[Word]:
        enroll = self.enroll_many()
        timed(self.lab.program, *enroll, statuses=FINISHED)
        return ["scan", *self.lab.calls, *enroll[-2:]]

    def run(self, name: str) -> list[Word]:
        system = self.lab.system(self.pipeline) or [self.pipeline]
        return ["run", *system, self.path(name), "--node=features"]

    def score(self, name: str, adapt: str = "unsupervised") -> list[Word]:
        files = self.inputs.files(name)
        job = self.inputs.job(1, files, len(files))
        return ["score", *self.lab.system(self.pipeline), *job, "--adapt", adapt, *self.out]

    def score_many(self) -> list[Word]:
        calls = self.inputs.calls
        job = self.inputs.job(self.inputs.count(10_000), calls, min(10, len(calls)))
        return ["score", *self.lab.system(self.pipeline), *job, "--adapt=unsupervised", *self.out]

    def train(self, name: str) -> list[Word]:
        listed = self.inputs.labelled(self.inputs.files(name))
        return ["train", "--pipeline", self.pipeline, "--list", listed, *self.out]

    def calibrate(self, name: str) -> list[Word]:
        files = self.inputs.files(name)
        job = self.inputs.job(len(self.inputs.calls) // 3, files, min(len(files), 60))
        return ["calibrate", *self.lab.system(self.pipeline), *job, *self.out]

    def cases(self) -> Iterator[tuple[str, Callable[[], list[Word]]]]:
        listable = ["2 s clips", "tiny files", *ENCODINGS]
        for command, names in (
            (self.run, [*listable, "tar.gz", "10 hours", *LONG[1:]]),
            (self.scan, [*listable, "tar.gz", "10 hours", *LONG[1:]]),
            (self.verify, ["2 s clips", "tar.gz", *LONG]),
            (self.enroll, ["2 s clips", "tar.gz", LONG[0]]),
            (self.score, [*listable, LONG[0]]),
            (self.train, ["2 s clips", "MP3"]),
            (self.calibrate, ["2 s clips", "MP3"]),
        ):
            yield from ((f"{command.__name__}, {n}", partial(command, n)) for n in names)
        yield "enroll, 10,000 models", self.enroll_many
        yield "scan, 10,000 models", self.scan_for_many
        yield "score, 10,000 models", self.score_many
        if self.pipeline == "default":
            yield "eval, 4 million scores", lambda: ["eval", *self.inputs.scores()]


@dataclass(frozen=True)
class Figures:
    """Of one case at the last size."""

    seconds: float
    cores: float
    peak_mb: float
    growth: float
    speed_up: float | None

    def cell(self) -> str:
        return f"{self.seconds:.1f} s, {self.cores:.2f} cores, {self.peak_mb:,.0f} MB"


def measure(lab: Lab, case: str, by_size: dict[float, Callable[[], list[Word]]]) -> Figures:
    # A child of Python would start with Python's own peak of memory.
    peak = lab.scratch / "peak"
    program: list[Word] = ["/usr/bin/time", "--quiet", "-f", "%M", "-o", peak, lab.program]
    run = partial(timed, *program, statuses=FINISHED, keep_output=False)
    runs = [run(*prepare()) for prepare in by_size.values()]
    peak_mb = int(peak.read_text()) * 1024 / 1e6
    sizes, last = list(by_size), runs[-1]
    growth = last.cpu_s / runs[0].cpu_s / (sizes[-1] / sizes[0])
    if not SINGLE.search(case):
        return Figures(last.wall_s, last.cpu_s / last.wall_s, peak_mb, growth, None)
    # The first run after a pause pays more for fresh memory, so neither side has only that one.
    alone = run(*by_size[sizes[-1]](), "--threads", 1)
    last = min(last, run(*by_size[sizes[-1]]()), key=lambda one: one.wall_s)
    speed_up = alone.wall_s / last.wall_s
    return Figures(last.wall_s, last.cpu_s / last.wall_s, peak_mb, growth, speed_up)


def print_tables(found: dict[str, dict[str, Figures]], pipelines: list[str], grew: bool) -> None:
    names = [f"`{pipeline}`" for pipeline in pipelines]
    costs, speed_ups = [], []
    for case, by_pipeline in found.items():
        row = [by_pipeline.get(pipeline) for pipeline in pipelines]
        growth = [f"{max(one.growth for one in by_pipeline.values()):.2f}"] if grew else []
        costs.append([case, *(one.cell() if one else "" for one in row), *growth])
        if SINGLE.search(case):
            speed_ups.append([case, *(f"{one.speed_up:.2f}x" if one else "" for one in row)])
    print(markdown(["Command, input", *names, *(["Growth"] if grew else [])], costs))
    print(markdown(["Against one thread", *names], speed_ups))


def main() -> int:
    os.environ["EARMARK_MODELS"] = os.devnull  # New databases take the starter system.
    parser = parser_for(__doc__)
    add = parser.add_argument
    add("--sizes", nargs="+", type=float, default=[1.0], metavar="F", help="1 is the named size")
    add("--pipelines", nargs="+", choices=PIPELINES, default=PIPELINES)
    add("--only", default="", metavar="REGEX", help="of the cases, such as 'scan|10 hours'")
    options = parser.parse_args()
    timed(TOP / "scripts/install-packages", "ffmpeg", "time")
    any_failed = False
    found: dict[str, dict[str, Figures]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(options, Path(scratch))
        sized = [Inputs(lab, size) for size in options.sizes]
        for pipeline in options.pipelines:
            cases = {inputs.size: dict(Commands(inputs, pipeline).cases()) for inputs in sized}
            for case in filter(re.compile(options.only).search, cases[sized[0].size]):
                try:
                    figures = measure(lab, case, {size: cases[size][case] for size in cases})
                    found.setdefault(case, {})[pipeline] = figures
                    say(f"{pipeline}: {case}: {figures}")
                except (StepError, OSError) as error:
                    say(f"{pipeline}: {case} failed: {error}")
                    any_failed = True
    print(f"{hardware()}; size {options.sizes[-1]:g}.\n")
    print_tables(found, options.pipelines, len(sized) > 1)
    return 3 if any_failed else 0


if __name__ == "__main__":
    sys.exit(main())
