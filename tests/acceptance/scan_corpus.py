"""What the measurements of enroll, verify and scan share: a corpus laid out like LibriCalls."""

import argparse
import csv
import io
import os
import random
import subprocess
import sys
import time
import wave
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

RATE_HZ = 8000


@dataclass(frozen=True)
class Call:
    path: Path
    speaker: str
    chapter: str

    def samples(self) -> bytes:
        """16-bit, at 8 kHz."""
        if self.path.suffix == ".wav":
            with wave.open(str(self.path)) as file:
                return file.readframes(file.getnframes())
        decode = ["ffmpeg", "-v", "error", "-i", str(self.path), "-ar", "8000", "-f", "s16le", "-"]
        return subprocess.run(decode, check=True, capture_output=True).stdout


@dataclass(frozen=True)
class Run:
    out: str
    cpu_s: float
    wall_s: float
    peak_mb: float

    def rows(self) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.out), delimiter="\t"))


def parse_arguments(description: str | None, measurements: Iterable[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("measurement", choices=list(measurements))
    parser.add_argument("corpus", type=Path, help="the folder that holds eval.tsv")
    parser.add_argument("--part", default="eval", choices=["dev", "eval"])
    parser.add_argument("--earmark", default="build/release/earmark", type=Path)
    parser.add_argument("--system", type=Path, help="default: the starter system")
    parser.add_argument("--seed", type=int, default=1)
    return parser.parse_args()


class Bench:
    """Runs earmark in a scratch folder."""

    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.program = str(arguments.earmark.resolve())
        system = Path(arguments.system or "starter")
        self.system = ["--system", str(system.resolve() if system.is_file() else system)]
        if not arguments.system:
            self.system = []
        self.allowed_statuses = {0, 1}
        self.corpus: Path = arguments.corpus.resolve()
        self.folder = folder
        self.random = random.Random(arguments.seed)
        self.calls = self.listed(arguments.part)
        self.all_met = True

    def listed(self, part: str) -> list[Call]:
        with (self.corpus / f"{part}.tsv").open(newline="") as file:
            rows = csv.DictReader(file, delimiter="\t")
            return [Call(self.corpus / row["path"], row["speaker"], row["session"]) for row in rows]

    def start(self, *words: str) -> subprocess.Popen[str]:
        command = [self.program, *words, "--quiet"]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)

    def run(self, *words: str) -> Run:
        began = time.perf_counter()
        with self.start(*words) as process:
            assert process.stdout is not None
            out = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in self.allowed_statuses:
            sys.exit(f"earmark {words[0]} failed")
        wall_s = time.perf_counter() - began
        return Run(out, usage.ru_utime + usage.ru_stime, wall_s, usage.ru_maxrss * 1024 / 1e6)

    def enrol(self, database: str, calls: Iterable[Call], *options: str) -> None:
        rows = "".join(f"{call.path}\t{call.speaker}\n" for call in calls)
        (self.folder / "enrol.tsv").write_text("path\tspeaker\n" + rows)
        self.run("enroll", "--list", "enrol.tsv", "--db", database, *self.system, *options)

    def split(self, speakers: int, calls_each: int) -> tuple[list[Call], list[Call]]:
        """Calls to enrol, from one chapter of each speaker, and the calls of all other chapters."""
        chapters: dict[str, dict[str, list[Call]]] = {}
        for call in self.calls:
            chapters.setdefault(call.speaker, {}).setdefault(call.chapter, []).append(call)
        usable = {
            speaker: [calls for calls in own.values() if len(calls) >= calls_each]
            for speaker, own in chapters.items()
            if len(own) > 1
        }
        enrolled: list[Call] = []
        for speaker in self.random.sample(sorted(s for s in usable if usable[s]), speakers):
            enrolled += self.random.sample(self.random.choice(usable[speaker]), calls_each)
        used = {(call.speaker, call.chapter) for call in enrolled}
        return enrolled, [call for call in self.calls if (call.speaker, call.chapter) not in used]

    def link(self, folder: str, calls: Iterable[Call]) -> None:
        (self.folder / folder).mkdir(parents=True)
        for call in calls:
            (self.folder / folder / call.path.name).symlink_to(call.path)

    def join(
        self, name: str, calls: Sequence[Call], seconds: float
    ) -> list[tuple[str, float, float]]:
        """Writes calls end to end, again and again, up to that length; returns who speaks when."""
        turns: list[tuple[str, float, float]] = []
        with wave.open(str(self.folder / name), "wb") as file:
            file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
            while file.tell() < seconds * RATE_HZ:
                call = calls[len(turns) % len(calls)]
                start_s = file.tell() / RATE_HZ
                file.writeframes(call.samples())
                turns.append((call.speaker, start_s, file.tell() / RATE_HZ))
        return turns

    def report(self, figure: str, is_met: bool) -> None:
        print(f"{'ok  ' if is_met else 'MISS'} {figure}", flush=True)
        self.all_met &= is_met
