#!/usr/bin/python3
"""Measures wrong names and wrong updates on seeded archives in unfamiliar conditions.

It builds each kind of archive from a corpus laid out like LibriCalls, and scans it with --adapt for
1, 20 and 1,000 speakers. A speaker is enrolled in one of the archive's conditions, which is the
hard case. Beyond 20 they are background speakers, who are never in the archive. `score` is measured
in each condition too. It needs Debian's python3-scipy and python3-soundfile.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import soundfile
from conditions import CHOSEN, HELD_OUT, RATE_HZ, plain
from scan_corpus import Bench, Call
from scipy import signal, stats

CONDITIONS = {"plain": plain, **CHOSEN, **HELD_OUT}
SCAN_RATE = 0.02
SCORE_RATE = 0.01
UPDATE_SHARE = 0.02
CONFIDENCE = 0.99


@dataclass(frozen=True)
class Clip:
    call: Call
    condition: str
    seconds: float
    start_s: float = 0


@dataclass(frozen=True)
class Archive:
    enrolled: list[Clip]
    clips: list[Clip]


class Builder:
    """Draws archives, and writes each clip once."""

    def __init__(self, bench: Bench, arguments: argparse.Namespace) -> None:
        self.bench = bench
        self.random: random.Random = bench.random
        self.seconds: float = arguments.seconds
        self.conditions = list(HELD_OUT if arguments.conditions == "held-out" else CHOSEN)
        self.enrolled, calls = bench.split(speakers=20, calls_each=1)
        self.calls = self.random.sample(calls, min(len(calls), arguments.calls))
        self.background = bench.listed("background")
        self.files: dict[Clip, Path] = {}

    def written(self, clip: Clip) -> Call:
        if clip not in self.files:
            samples, rate_hz = soundfile.read(clip.call.path, dtype="float32")
            samples = samples[int(clip.start_s * rate_hz) :][: int(clip.seconds * rate_hz)]
            samples = CONDITIONS[clip.condition](signal.resample_poly(samples, RATE_HZ, rate_hz))
            path = self.files[clip] = self.bench.folder / f"{len(self.files):05}.wav"
            soundfile.write(path, samples * (0.7 / abs(samples).max()), RATE_HZ, "PCM_16")
        return replace(clip.call, path=self.files[clip])

    def heard(self, calls: Sequence[Call], condition_of: Callable[[int], str]) -> list[Clip]:
        return [Clip(call, condition_of(i), self.seconds) for i, call in enumerate(calls)]

    def plain(self) -> Iterator[Archive]:
        yield Archive(*(self.heard(c, lambda _: "plain") for c in (self.enrolled, self.calls)))

    def diluted(self) -> Iterator[Archive]:
        """The plain archive among as many calls of other people, in other conditions."""
        archive = next(self.plain())
        others = self.random.sample(self.background[::2], min(len(self.calls), 400))
        clips = archive.clips + self.heard(others, lambda i: self.conditions[i % 3])
        yield Archive(archive.enrolled, self.random.sample(clips, len(clips)))

    def shifting(self) -> Iterator[Archive]:
        """The last quarter is in a condition that the rest has not shown."""
        before, after = self.conditions[0], self.conditions[2]
        clips = self.heard(self.calls, lambda i: before if i < 0.75 * len(self.calls) else after)
        yield Archive(self.heard(self.enrolled, lambda i: (after, before)[i % 2]), clips)

    def mixed(self) -> Iterator[Archive]:
        """Every condition at once, each with its own people, and some of them rare."""
        shares = [*self.conditions, self.conditions[1], self.conditions[1], self.conditions[3]]
        people = sorted({call.speaker for call in [*self.enrolled, *self.calls]})
        own = {person: shares[i % len(shares)] for i, person in enumerate(people)}
        yield Archive(
            *(
                [Clip(call, own[call.speaker], self.seconds) for call in calls]
                for calls in (self.enrolled, self.calls)
            )
        )

    def dominated(self) -> Iterator[Archive]:
        """One voice fills 70%: first an enrolled speaker's, and then a stranger's."""
        names = [call.speaker for call in self.enrolled]
        stranger = Counter(c.speaker for c in self.calls if c.speaker not in names).most_common(1)
        for host, condition in (
            (names[0], self.conditions[3]),
            (stranger[0][0], self.conditions[4]),
        ):
            chapters = {call.chapter for call in self.enrolled}
            own = [c for c in self.bench.calls if c.speaker == host and c.chapter not in chapters]
            others = [call for call in self.calls if call.speaker != host][: len(self.calls) // 10]
            clips = self.heard(others, lambda _, condition=condition: condition) + [
                Clip(own[i % len(own)], condition, min(self.seconds, 15), i // len(own) % 12)
                for i in range(len(others) * 7 // 3)
            ]
            enrolled = self.heard(self.enrolled, lambda _, condition=condition: condition)
            yield Archive(enrolled, self.random.sample(clips, len(clips)))

    def short(self) -> Iterator[Archive]:
        for condition in (self.conditions[1], self.conditions[5]):
            clips = [Clip(call, condition, self.random.uniform(2, 3), 2) for call in self.calls]
            yield Archive(self.heard(self.enrolled, lambda _, same=condition: same), clips)

    def tiny(self) -> Iterator[Archive]:
        """Twelve calls, once in each condition."""
        for condition in self.conditions:
            calls = self.random.sample(self.calls, 12)
            yield Archive(
                *(self.heard(c, lambda _, same=condition: same) for c in (self.enrolled, calls))
            )


def enrolments(builder: Builder, archive: Archive, speakers: int) -> list[Call]:
    calls = [builder.written(clip) for clip in archive.enrolled[:speakers]]
    absent = builder.background[1::2]
    for i in range(speakers - len(calls)):
        condition = archive.enrolled[i % len(archive.enrolled)].condition
        clip = Clip(absent[i % len(absent)], condition, min(builder.seconds, 12), i // len(absent))
        calls.append(replace(builder.written(clip), speaker=f"absent{i}"))
    return calls


def scan(builder: Builder, archive: Archive, speakers: int) -> Counter[str]:
    bench = builder.bench
    shutil.rmtree(bench.folder / "archive", ignore_errors=True)
    (bench.folder / "archive").mkdir()
    (bench.folder / "earmark.db").unlink(missing_ok=True)
    truth = {}
    for number, clip in enumerate(archive.clips):
        truth[f"archive/{number:05}.wav"] = clip.call.speaker
        (bench.folder / f"archive/{number:05}.wav").symlink_to(builder.written(clip).path)
    enrolled = enrolments(builder, archive, speakers)
    bench.enrol("earmark.db", enrolled, "--force", "--work", "work")
    hits = bench.run("scan", "archive", "--adapt", "--work", "work").rows()
    named = {(hit["path"], hit["speaker"]) for hit in hits}
    names = {call.speaker for call in enrolled}
    counts = Counter(clips=len(truth), sought=sum(speaker in names for speaker in truth.values()))
    counts.update("right" if truth[path] == name else "wrong" for path, name in named)
    for name in {name for _, name in named}:
        for entry in bench.run("speakers", "history", name).rows():
            if entry["kind"] == "update":
                counts.update(updates=1, strangers=int(truth[entry["path"]] != name))
    return counts


def score(builder: Builder, condition: str) -> None:
    bench = builder.bench
    models, tests = (
        [builder.written(clip) for clip in builder.heard(calls, lambda _: condition)]
        for calls in (builder.enrolled, builder.calls[: len(builder.calls) // 4])
    )
    (bench.folder / "models.trn").write_text("".join(f"{c.speaker} {c.path}\n" for c in models))
    pairs = "".join(f"{model.speaker} {test.path}\n" for model in models for test in tests)
    (bench.folder / "trials.ndx").write_text("model segment\n" + pairs)
    lists = ("--enroll", "models.trn", "--trials", "trials.ndx")
    rows = bench.run("score", *lists, "--work", "work", *bench.system).rows()
    truth = {str(test.path): test.speaker for test in tests}
    counts = Counter((truth[r["segment"]] == r["model"], r["decision"] == "match") for r in rows)
    wrong, right = counts[False, True], counts[True, True]
    strangers, targets = wrong + counts[False, False], right + counts[True, False]
    bench.report(
        f"score, {condition}: {wrong / strangers:.2%} of {strangers} strangers match, "
        f"and {right / targets:.0%} of {targets} targets",
        wrong <= stats.binom.ppf(CONFIDENCE, strangers, SCORE_RATE),
    )


def main() -> int:
    kinds = ["plain", "diluted", "shifting", "mixed", "dominated", "short", "tiny", "score"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds eval.tsv")
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--speakers", nargs="+", type=int, default=[1, 20, 1000])
    parser.add_argument("--conditions", default="held-out", choices=["chosen", "held-out"])
    parser.add_argument("--part", default="eval", choices=["dev", "eval"])
    parser.add_argument("--calls", type=int, default=1000, help="the most in an archive")
    parser.add_argument("--seconds", type=float, default=60, help="the most of each call")
    parser.add_argument("--earmark", default="build/release/earmark", type=Path)
    parser.add_argument("--system", help="default: the starter system")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        bench.allowed_statuses.add(3)  # A distortion can leave a call without speech.
        builder = Builder(bench, arguments)
        for kind in arguments.kinds:
            builder.random.seed(f"{arguments.seed} {kind}")
            if kind == "score":
                for condition in ["plain", *builder.conditions]:
                    score(builder, condition)
                continue
            archives = list(getattr(builder, kind)())
            for speakers in arguments.speakers:
                n = sum((scan(builder, archive, speakers) for archive in archives), Counter[str]())
                bench.report(
                    f"{kind}, {speakers} enrolled: {n['wrong']} wrong names of "
                    f"{SCAN_RATE * n['clips']:.1f} stated, {n['right']} right of {n['sought']}; "
                    f"{n['strangers']} of {n['updates']} updates are strangers'",
                    n["wrong"] <= stats.binom.ppf(CONFIDENCE, n["clips"], SCAN_RATE)
                    and n["strangers"] <= stats.binom.ppf(CONFIDENCE, n["updates"], UPDATE_SHARE),
                )
    return 0 if bench.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
