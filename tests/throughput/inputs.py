"""Inputs of unusual shapes, cut from the corpus. At size 1 they take about 9 GB."""

import itertools
import random
import shutil
import tarfile
import wave
from collections.abc import Iterable, Sequence
from pathlib import Path

from lab import RATE_HZ, Lab, write_lines
from timing import Word, on_all_cores, timed

ENCODINGS = {
    "48 kHz stereo": ("wav", ["-ar", "48000", "-ac", "2"]),
    "Opus": ("opus", ["-c:a", "libopus", "-b:a", "16k", "-compression_level", "0"]),
    "MP3": ("mp3", ["-c:a", "libmp3lame", "-b:a", "32k"]),
}


def samples_of(path: Path) -> bytes:
    with wave.open(str(path)) as file:
        return bytes(file.readframes(file.getnframes()))


def write_wav(path: Path, parts: Iterable[bytes], seconds: float) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
        for part in parts:
            left = round(seconds * RATE_HZ) - file.tell()
            if left <= 0:
                break
            file.writeframesraw(part[: 2 * left])
    return path


def warm(paths: Iterable[Path]) -> None:
    """Brings files into the page cache, so that the disk is not timed."""
    for path in paths:
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass


class Inputs:
    """Each input is made when it is first needed, and audio is kept for the next run."""

    def __init__(self, lab: Lab, size: float) -> None:
        self.lab = lab
        self.size = size
        self.folder = lab.scratch / f"size{size}"
        self.folder.mkdir()

    def count(self, at_full_size: int) -> int:
        return max(2, round(self.size * at_full_size))

    @property
    def calls(self) -> list[Path]:
        calls = self.lab.calls[: self.count(len(self.lab.calls))]
        warm(calls)
        return calls

    def files(self, name: str) -> list[Path]:
        """Alone in their folder."""
        folder = self.lab.keep / self.lab.corpus.name / self.folder.name / name.replace(" ", "_")
        order = folder.with_name(folder.name + ".txt")
        if not order.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            write_lines(order, [path.name for path in self.make(name, folder)])
        paths = [folder / line for line in order.read_text().splitlines()]
        warm(paths)
        return paths

    def make(self, name: str, folder: Path) -> list[Path]:
        if name in ENCODINGS:
            ending, options = ENCODINGS[name]
            made = {folder / f"{call.stem}.{ending}": call for call in self.calls}
            on_all_cores(lambda path: timed("ffmpeg", "-i", made[path], *options, path), made)
            return list(made)
        if name == "tar.gz":
            with tarfile.open(folder / "calls.tar.gz", "w:gz", compresslevel=1) as archive:
                for call in self.calls:
                    archive.add(call.resolve(), call.name)
            return [folder / "calls.tar.gz"]
        if name.startswith("4 hours of "):
            ending, options = ENCODINGS[name.removeprefix("4 hours of ")]
            timed("ffmpeg", "-i", self.files("4 hours")[0], *options, folder / f"long.{ending}")
            return [folder / f"long.{ending}"]
        if name in ("10 hours", "4 hours"):
            parts = map(samples_of, itertools.cycle(self.lab.calls))
            return [write_wav(folder / "long.wav", parts, self.size * int(name[:2]) * 3600)]
        count, seconds = {"2 s clips": (10_000, 2), "tiny files": (100_000, 1)}[name]
        return self.clips(folder, self.count(count), seconds)

    def clips(self, folder: Path, count: int, seconds: int) -> list[Path]:
        """No two are alike. Clip n is from call n, counting round the calls."""
        draw = random.Random(1)
        paths = [folder / f"c{number}.wav" for number in range(count)]
        calls = self.lab.calls
        for first, call in enumerate(calls[:count]):
            samples = samples_of(call)
            own = paths[first :: len(calls)]
            starts = draw.sample(range(len(samples) // 2 - seconds * RATE_HZ), len(own))
            for path, start in zip(own, starts, strict=True):
                write_wav(path, [samples[2 * start : 2 * (start + seconds * RATE_HZ)]], seconds)
        return paths

    def labelled(self, files: Sequence[Path]) -> Path:
        """A recording list, for files that follow the order of the calls."""
        labels = itertools.cycle(self.lab.listed("eval"))
        rows = [row | {"path": str(path)} for path, row in zip(files, labels, strict=False)]
        return self.lab.recording_list("labelled.tsv", rows)

    def job(self, models: int, tested: Sequence[Path], trials_each: int) -> list[Word]:
        """Lists and a key. Model n enrols on call n, and meets the files from number n on."""
        rows = self.lab.listed("eval")
        call_count = len(self.calls)
        enrolled = [rows[m % call_count] for m in range(models)]
        trials = [(m, (m + t) % len(tested)) for m in range(models) for t in range(trials_each)]
        enrolment = (f"m{m} {row['gender']} {row['path']}" for m, row in enumerate(enrolled))
        answers = (
            f"m{m}\t{tested[t]}\t{'' if is_same else 'non'}target"
            for m, t in trials
            for is_same in [enrolled[m]["speaker"] == rows[t % len(rows)]["speaker"]]
        )
        listed = write_lines(self.folder / "trials.tsv", ["modelid\tsegment\ttargettype", *answers])
        return ["--enroll", write_lines(self.folder / "job.trn", enrolment), "--trials", listed]

    def scores(self) -> list[Word]:
        """Four million, with many ties, and their key."""
        draw = random.Random(1)
        trials = [(f"m{n // 2000} s{n % 2000}", n % 11 == 0) for n in range(self.count(4_000_000))]
        scores = (f"{names} {draw.gauss(2 * is_target):.2f}" for names, is_target in trials)
        key = (f"{names} {'' if is_target else 'non'}target" for names, is_target in trials)
        scores_path = write_lines(self.folder / "many.scores", scores)
        return [scores_path, "--key", write_lines(self.folder / "many.key", key)]
