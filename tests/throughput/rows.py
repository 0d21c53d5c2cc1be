"""The rows of the comparison. Each function measures one or more, and adds them to a report."""

import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kaldi import Floor, Kaldi
from lab import TOP, Lab, seconds_of, write_lines
from timing import StepError, Word, core_count, markdown, timed

PIPELINES = ("afrl2006", "default")
# A segment meets the cohort of its trials' gender only.
COHORT_MODELS = 120
SAMPLED_PASSES = 3


@dataclass
class Report:
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    all_met: bool = True

    def add(self, work: str, ours: str, against: str, result: str, target: str, met: bool) -> None:
        self.rows.append([work, ours, against, result, target, "yes" if met else "**no**"])
        self.all_met &= met

    def faster(self, work: str, ours_s: float, other: str, other_s: float, least: float) -> None:
        ratio, against = other_s / ours_s, f"{other}: {other_s:.2f} s"
        self.add(work, f"{ours_s:.2f} s", against, f"{ratio:.2f}x", f"≥ {least}x", ratio >= least)

    def within(
        self, work: str, ours: float, other: str, base: float, most: float, unit: str
    ) -> None:
        ratio, against = ours / base, f"{other}: {base:.2f} {unit}"
        self.add(work, f"{ours:.2f} {unit}", against, f"{ratio:.2f}x", f"≤ {most}x", ratio <= most)


class Comparison:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.report = Report()
        self.jobs_s: dict[tuple[str, int], float] = {}

    @cached_property
    def kaldi(self) -> Kaldi:
        return Kaldi(self.lab)

    def fastest(self, run_s: Callable[[], float]) -> float:
        return min(run_s() for _ in range(self.lab.options.repeat))

    def score_s(self, *words: Word) -> float:
        line = ["score", *words, "--adapt=unsupervised", "--out", self.lab.scratch / "scores.tsv"]
        return self.fastest(lambda: self.lab.earmark(*line).wall_s)

    def job_s(self, pipeline: str, threads: int) -> float:
        if (pipeline, threads) not in self.jobs_s:
            words = [*self.lab.system(pipeline), *self.lab.lists("eval"), "--threads", threads]
            self.jobs_s[pipeline, threads] = self.score_s(*words)
        return self.jobs_s[pipeline, threads]

    def against_floor(self, pipeline: str, least: float) -> Floor:
        share = self.lab.speech_share(pipeline)
        floors = (self.kaldi.floor(share) for _ in range(self.lab.options.repeat))
        floor = min(floors, key=lambda floor: floor.run.wall_s)
        ours_s = self.job_s(pipeline, core_count())
        work = f"`{pipeline}`, the whole job"
        self.report.faster(work, ours_s, "Kaldi's floor", floor.run.wall_s, least)
        steps = ", ".join(f"`{name}` {cpu_s:.1f}" for name, cpu_s in floor.run.cpu_s.items())
        self.report.notes.append(
            f"`{pipeline}` runs at {sum(map(seconds_of, self.lab.calls)) / ours_s:,.0f} times real "
            f"time. It keeps {share:.1%} of the frames, and Kaldi {floor.speech_share:.1%} of "
            f"{floor.frames:,}. Kaldi's floor in processor seconds: {steps}."
        )
        return floor

    def afrl2006(self) -> None:
        floor = self.against_floor("afrl2006", 4)
        lengths_s = {call.stem: seconds_of(call) for call in self.lab.calls}
        trials = (self.lab.corpus / "eval/trials.ndx").read_text().splitlines()
        tested = [trial.split()[2] for trial in trials]
        scored_s = sum(lengths_s[name] for name in [*tested, *COHORT_MODELS * list(set(tested))])
        passes = scored_s / sum(lengths_s.values())
        pass_s = min(
            self.kaldi.run(lambda shard: [self.kaldi.likelihoods(shard)]).wall_s
            for _ in range(SAMPLED_PASSES)
        )
        whole_s = floor.run.wall_s + passes * pass_s
        ours_s = self.job_s("afrl2006", core_count())
        self.report.faster("the same", ours_s, "Kaldi's whole job, scaled", whole_s, 30)
        self.report.notes.append(
            f"Kaldi's whole job is scaled from a sample: its floor, and {passes:.1f} passes over "
            f"all calls at {pass_s:.2f} s, the fastest of {SAMPLED_PASSES} that were run."
        )

    def default(self) -> None:
        self.against_floor("default", 6)

    def top5(self) -> None:
        top = json.loads(timed(self.lab.kernels, "top", self.kaldi.ubm, *self.kaldi.features).out)
        work = "exact top 5 of 2,048, a frame"
        self.report.within(work, top["exact_us"], "the fp32 limit", top["limit_us"], 1.3, "µs")
        self.report.notes.append(
            f"One core peaks at {top['peak_gflops']:.1f} GFLOP/s in fp32. The approximate top 5 "
            f"takes {top['fast_us']:.2f} µs a frame."
        )

    def em(self) -> None:
        line: list[Word] = [self.lab.kernels, "em", self.kaldi.ubm, *self.kaldi.features]
        runs = [timed(*line) for _ in range(self.lab.options.repeat)]
        top = json.loads(runs[0].out)["top"]
        kaldi = self.kaldi
        steps = {s: [kaldi.select(s, top), kaldi.accumulate(s, top)] for s in kaldi.shards}
        kaldi_s = self.fastest(lambda: kaldi.run(steps.__getitem__).wall_s)
        work = f"one EM pass, top {top} of 2,048"
        self.report.faster(work, min(run.wall_s for run in runs), "Kaldi", kaldi_s, 5)

    def mfcc(self) -> None:
        line: list[Word] = [self.lab.program, "run", "features", *self.lab.calls]
        ours_s = self.fastest(lambda: timed(*line, keep_output=False).wall_s)
        same = ["--num-ceps=20", "--high-freq=3700", "--use-energy=false"]
        kaldi_s = self.fastest(
            lambda: self.kaldi.run(lambda shard: [Kaldi.mfcc(shard, same, "/dev/null")]).wall_s
        )
        self.report.faster("MFCC, from WAV to an archive", ours_s, "Kaldi", kaldi_s, 3)

    def threads(self) -> None:
        for pipeline in PIPELINES:
            one_s, two_s = (self.job_s(pipeline, threads) for threads in (1, 2))
            self.report.faster(f"`{pipeline}` on two threads", two_s, "one", one_s, 1.85)

    def scan(self) -> None:
        corpus = self.lab.scratch
        for part in ("background", "dev", "eval"):
            self.lab.recording_list(f"{part}.tsv", self.lab.listed(part))
        words = ["speed", corpus, "--earmark", self.lab.program, *self.lab.system("default")]
        run = timed(sys.executable, TOP / "tests/acceptance/scan.py", *words, statuses=(0, 1))
        scans = re.findall(r"scan for \d+: (\S+) s of CPU", run.out)
        verify = re.search(r"verify takes (\S+) ms .* and (\S+) ms", run.out)
        if len(scans) != 2 or verify is None:
            raise StepError(f"scan.py did not give its figures: {run.out} {run.err[-500:]}")
        many_s, one_s = map(float, scans)
        self.report.within("`scan` for 1,000 speakers", many_s, "for one", one_s, 1.5, "s")
        start_ms, more_ms = map(float, verify.groups())
        work = "start-up of `verify`, with 3 s of audio"
        self.report.within(work, start_ms, "two minutes more", more_ms, 1, "ms")

    def made_job_s(self, pipeline: str, calls: int, models: int, trials_each: int) -> float:
        names = [call.stem for call in self.lab.calls[:calls]]
        enrolment = (f"m{m} {names[m % len(names)]}" for m in range(models))
        trials = (
            f"m{m} m {names[(m + t) % len(names)]} a"
            for m in range(models)
            for t in range(trials_each)
        )
        lists: list[Word] = ["--enroll", write_lines(self.lab.scratch / "made.trn", enrolment)]
        lists += ["--trials", write_lines(self.lab.scratch / "made.ndx", trials)]
        return self.score_s(*self.lab.system(pipeline), *lists, "--audio", self.lab.audio)

    def growth(self) -> None:
        """Each job is (calls, models, trials of each model)."""
        tenth = len(self.lab.calls) // 10
        for pipeline, models in zip(PIPELINES, (400, 10000), strict=True):
            for name, small, large in (
                ("audio", (tenth, 1, tenth), (10 * tenth, 1, 10 * tenth)),
                ("trials", (tenth, models, 6), (tenth, models, 60)),
                ("models", (tenth, models // 2, 6), (tenth, 5 * models, 6)),
            ):
                small_s, large_s = (self.made_job_s(pipeline, *job) for job in (small, large))
                counts = {"audio": f"{large[0]:,} calls", "models": f"{large[1]:,} models"}
                size = counts.get(name, f"{large[1] * large[2]:,} trials")
                self.report.within(f"`{pipeline}`, {size}", large_s, "a tenth", small_s, 11, "s")

    def cores(self) -> None:
        shares = []
        for pipeline in PIPELINES:
            job = [*self.lab.system(pipeline), *self.lab.lists("eval"), "--adapt=unsupervised"]
            real, simulated = self.lab.records("bench", *job, "--threads=1", "--simulate=64")
            if real["hash"] != simulated["hash"]:
                raise StepError("the simulation gave other scores than the real run")
            serial, efficiency = real["serial_share"] + real["lock_share"], simulated["efficiency"]
            work = f"`{pipeline}`, serial or under locks"
            whole = f"one thread: {real['wall_s']:.2f} s"
            ours = f"{1000 * serial * real['wall_s']:.1f} ms"
            self.report.add(work, ours, whole, f"{serial:.2%}", "< 1%", serial < 0.01)
            work = f"`{pipeline}`, simulation of 64 threads"
            ours = f"{simulated['wall_s']:.2f} s"
            ideal = f"ideal: {simulated['wall_s'] * efficiency:.2f} s"
            self.report.add(work, ours, ideal, f"{efficiency:.1%}", "≥ 90%", efficiency >= 0.9)
            nodes = real["node_shares"] | {"between nodes": real["between_nodes_share"]}
            largest = sorted(nodes.items(), key=lambda node: -node[1])
            listed = ", ".join(f"{name} {share:.0%}" for name, share in largest if share >= 0.02)
            shares.append([f"`{pipeline}`", f"{real['peak_bytes'] / 1e6:.0f} MB", listed])
        self.report.notes.append(markdown(["Pipeline", "Peak memory", "Shares of time"], shares))

    def exact(self) -> None:
        self.approximations("afrl2006", ["mapped", "ubm"])
        self.approximations("limsi2004", ["ubm"])

    def approximations(self, pipeline: str, searching: list[str]) -> None:
        """The pipeline as it is shipped, against the same with every approximation off."""
        searches = [f"--set={node}.search=exact" for node in searching]
        systems = {"as shipped": self.lab.system(pipeline)}
        systems["exact"] = [*self.lab.system(pipeline, "cohort.precision=floats"), *searches]
        scores: Path = self.lab.scratch / "dev.scores"
        rows, costs = [], []
        for name, system in systems.items():
            run = self.lab.earmark("score", *system, *self.lab.lists("dev"), "--out", scores)
            key = self.lab.corpus / "dev/trials.key"
            costs.append(self.lab.records("eval", scores, "--key", key)[0]["min_dcf"])
            rows.append([name, f"{costs[-1]:.5f}", f"{run.wall_s:.2f} s"])
        moved = costs[0] / costs[1] - 1
        ours, against = f"{costs[0]:.5f}", f"exact: {costs[1]:.5f}"
        work = f"`{pipeline}`'s approximations, minDCF on dev"
        self.report.add(work, ours, against, f"{moved:+.2%}", "within 1%", abs(moved) < 0.01)
        self.report.notes.append(markdown([f"`{pipeline}` on dev", "minDCF", "Time"], rows))
