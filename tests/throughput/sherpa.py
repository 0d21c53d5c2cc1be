#!/usr/bin/env python3
"""Measures the neural system beside sherpa-onnx, on the same network, trials and cores.

sherpa-onnx embeds whole calls and compares them by their cosine, as its examples do. The exit
status is 0 when earmark has at most half of its minDCF, 1 when not, and 3 when a step failed.
"""

import json
import sys
import tempfile
from pathlib import Path

from lab import Lab, parser_for, write_lines
from timing import StepError, Timed, core_count, hardware, markdown, say, timed

PACKAGES = ("sherpa-onnx==2.0.4", "numpy==2.4.6")
Rows = list[list[str]]


def sherpa_python(lab: Lab) -> Path:
    python = lab.keep / "sherpa/bin/python"
    if not python.exists():
        timed(sys.executable, "-m", "venv", lab.keep / "sherpa")
    timed(python, "-m", "pip", "install", "--quiet", *PACKAGES)
    return python


def chosen_trials(lab: Lab, speakers: int | None) -> tuple[dict[str, str], Rows]:
    """Each model's call and the key's rows, among the first so many speakers."""
    speaker_of = {Path(row["path"]).stem: row["speaker"] for row in lab.listed("eval")}
    kept = sorted(set(speaker_of.values()))[:speakers]
    enrolments, key = (
        [line.split() for line in (lab.corpus / "eval" / name).read_text().splitlines()]
        for name in ("1call.trn", "trials.key")
    )
    calls = {model: Path(audio).stem for model, audio in enrolments}
    calls = {model: call for model, call in calls.items() if speaker_of[call] in kept}
    return calls, [row for row in key if row[0] in calls and speaker_of[row[1]] in kept]


def run_sherpa(lab: Lab, calls: dict[str, str], key: Rows, scores: Path) -> Timed:
    network = lab.records("models", "list")[0]["path"]
    files = [lab.audio / f"{name}.wav" for name in sorted({*calls.values(), *(r[1] for r in key)})]
    worker = Path(__file__).with_name("sherpa_embed.py")
    run = timed(sherpa_python(lab), worker, network, core_count(), *files)
    vectors = json.loads(run.out)

    def cosine(model: str, call: str) -> float:
        return float(sum(a * b for a, b in zip(vectors[calls[model]], vectors[call], strict=True)))

    write_lines(scores, (f"{model} {call} {cosine(model, call)}" for model, call, _ in key))
    return run


def run_earmark(lab: Lab, calls: dict[str, str], key: Path, scores: Path) -> Timed:
    lines = (f"{model} {call}.wav:A" for model, call in calls.items())
    lists = ("--enroll", write_lines(lab.scratch / "enroll.trn", lines), "--trials", key)
    return lab.earmark("score", "--system", "neural", *lists, "--audio", lab.audio, "--out", scores)


def compare(lab: Lab, speakers: int | None) -> bool:
    calls, rows = chosen_trials(lab, speakers)
    key = write_lines(lab.scratch / "trials.key", map(" ".join, rows))
    files = (lab.scratch / "earmark.tsv", lab.scratch / "sherpa.txt")
    runs = (run_earmark(lab, calls, key, files[0]), run_sherpa(lab, calls, rows, files[1]))
    errors = lab.records("eval", *files, "--key", key)
    table = (
        [name, f"{error['min_dcf']:.4f}", f"{error['eer']:.2%}", f"{run.cpu_s:.0f} s"]
        for name, error, run in zip(("earmark", "sherpa-onnx"), errors, runs, strict=True)
    )
    print(f"{hardware()}; {len(rows)} trials.\n")
    print(markdown(["", "minDCF", "EER", "CPU time"], table))
    return bool(errors[0]["min_dcf"] <= errors[1]["min_dcf"] / 2)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--speakers", type=int, metavar="N", help="use only so many (default: all)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return 0 if compare(Lab(options, Path(scratch)), options.speakers) else 1
        except (StepError, OSError) as error:
            say(str(error))
            return 3


if __name__ == "__main__":
    sys.exit(main())
