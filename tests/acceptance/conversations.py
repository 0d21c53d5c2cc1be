#!/usr/bin/env python3
"""Measures enroll and scan on labelled conversations, at default options.

A SCENE is a folder with enrol/NAME.wav, the recordings in archive/, and truth.tsv, whose columns
are `file side role who start end`. The role of an enrolled speaker's turn is `watched`. It may
also have mixed/, with recordings of several talkers that `enroll` should ask about.
"""

import argparse
import csv
import io
import re
import resource
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

Row = dict[str, str]
Totals = defaultdict[str, float]


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


@dataclass(frozen=True)
class Earmark:
    program: Path
    system: list[str]
    folder: Path

    def run(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        line = [self.program, *words, "--threads", "1"]
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, check=False)

    def enrol(self, speakers: dict[str, Path]) -> int:
        """Makes earmark.db anew, and returns how many recordings it asked about."""
        (self.folder / "earmark.db").unlink(missing_ok=True)
        lines = [f"{path}\t{name}\n" for name, path in speakers.items()]
        (self.folder / "list.tsv").write_text("path\tspeaker\n" + "".join(lines))
        errors = self.run("enroll", "--list", "list.tsv", *self.system).stderr
        return sum(" --voice N" in line for line in errors.splitlines())


def judge(hits: list[Row], truth: list[Row], totals: Totals) -> None:
    """A name in a recording is right when most of the labelled time under it is that speaker's."""
    turns = defaultdict(list)
    for turn in truth:
        turns[turn["file"], turn["side"]].append(turn)
    under: defaultdict[tuple[str, str], defaultdict[str, float]] = defaultdict(
        lambda: defaultdict(float)
    )
    for hit in hits:
        file = Path(hit["path"]).stem
        seconds = under[hit["speaker"], file]
        for turn in turns[file, hit["side"]]:
            start = max(float(hit["start"]), float(turn["start"]))
            end = min(float(hit["end"]), float(turn["end"]))
            seconds[turn["who"]] += max(end - start, 0)
    totals["sought"] += len({(t["who"], t["file"]) for t in truth if t["role"] == "watched"})
    for (speaker, _), seconds in under.items():
        is_right = seconds[speaker] > sum(seconds.values()) / 2
        totals["found" if is_right else "wrong"] += 1
        totals["own_s"] += is_right * seconds[speaker]
        totals["named_s"] += is_right * sum(seconds.values())


def scan(earmark: Earmark, scene: Path, options: list[str], totals: Totals) -> None:
    shutil.copy(earmark.folder / "earmark.db", earmark.folder / "scan.db")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = earmark.run("scan", scene / "archive", "--db", "scan.db", *options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    stated = re.search(r"up to about ([\d.]+)", done.stderr)
    if done.returncode != 0 or stated is None:
        raise SystemExit(done.stderr)
    totals["stated"] += float(stated[1])
    totals["cpu_s"] += after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    judge(rows_of(done.stdout), rows_of((scene / "truth.tsv").read_text()), totals)


def by_stem(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*"))}


def measure(earmark: Earmark, scenes: list[Path], one_talker: Path | None) -> None:
    modes: dict[str, Totals] = {"": defaultdict(float), "--adapt": defaultdict(float)}
    mixed, asked = 0, 0
    for scene in scenes:
        if recordings := by_stem(scene / "mixed"):
            mixed, asked = mixed + len(recordings), asked + earmark.enrol(recordings)
        if refused := earmark.enrol(by_stem(scene / "enrol")):
            print(f"{scene.name}: enroll asked about {refused} of enrol/, who count as missed")
        for mode, totals in modes.items():
            scan(earmark, scene, mode.split(), totals)
    for mode, t in modes.items():
        print(
            f"scan {mode:7} found {t['found']:.0f} of {t['sought']:.0f}; {t['wrong']:.0f} wrong "
            f"names, {t['stated']:.1f} stated; purity {t['own_s'] / max(t['named_s'], 1):.1%}; "
            f"{t['cpu_s']:.1f} s of processor time"
        )
    if mixed:
        print(f"enroll asked about {asked} of {mixed} mixed recordings")
    if one_talker:
        paths = [one_talker.parent / row["path"] for row in rows_of(one_talker.read_text())]
        asked = earmark.enrol({str(number): path for number, path in enumerate(paths)})
        print(f"enroll asked about {asked} of {len(paths)} one-talker recordings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    absolute = Path.absolute
    parser.add_argument("scenes", type=Path, nargs="+", metavar="SCENE")
    parser.add_argument("--one-talker", type=Path, metavar="LIST", help="should not be asked about")
    parser.add_argument("--system", help="default: the starter")
    parser.add_argument("--earmark", default="build/release/earmark", type=Path)
    options = parser.parse_args()
    system = options.system and (
        str(absolute(Path(options.system))) if Path(options.system).is_file() else options.system
    )
    with tempfile.TemporaryDirectory() as folder:
        measure(
            Earmark(
                absolute(options.earmark), ["--system", system] if system else [], Path(folder)
            ),
            [absolute(scene) for scene in options.scenes],
            options.one_talker and absolute(options.one_talker),
        )


if __name__ == "__main__":
    main()
