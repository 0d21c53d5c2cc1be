#!/usr/bin/env python3
"""Measures `diarize --system neural` beside sherpa-onnx, on the same networks, files and cores.

The diarization error rate (DER) is pyannote.metrics', with a collar of 0.25 s on each side of a
boundary, and with overlapping talk counted. The exit status is 0 when earmark's is no higher than
sherpa-onnx's best, 1 when it is, and 3 when a step failed.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from lab import TOP
from timing import StepError, Timed, core_count, hardware, markdown, say, timed

PACKAGES = ("sherpa-onnx==2.0.4", "pyannote-metrics==4.3.0", "soundfile==0.14.0", "soxr==1.2.0")
HERE = Path(__file__).parent


def python_in(folder: Path) -> Path:
    python = folder / "bin/python"
    if not python.exists():
        timed(sys.executable, "-m", "venv", folder)
    timed(python, "-m", "pip", "install", "--quiet", *PACKAGES)
    return python


def runs_of(options: argparse.Namespace, python: Path) -> dict[str, Timed]:
    listed = timed(options.program, "models", "list", "--json").out.splitlines()
    models = Path(json.loads(listed[0])["path"]).parent
    diarize = (options.program, "diarize", "--system", options.system)
    timed(*diarize, options.audio[0])  # Compiles the networks, which later runs find in the cache.
    runs = {"earmark": timed(*diarize, *options.audio)}
    for threshold in options.thresholds:
        say(f"Running sherpa-onnx with a threshold of {threshold}")
        runs[f"sherpa-onnx, threshold {threshold}"] = timed(
            python, HERE / "sherpa_diarize.py", models, core_count(), threshold, *options.audio
        )
    return runs


def compare(options: argparse.Namespace, found: Path) -> bool:
    python = python_in(options.venv)
    rates, table = [], []
    for name, run in runs_of(options, python).items():
        found.write_text(run.out)
        judged = timed(python, HERE / "pyannote_der.py", options.truth, found, *options.audio)
        parts = json.loads(judged.out)
        rates.append(sum(parts))
        table.append([name, *(f"{x:.1%}" for x in (rates[-1], *parts)), f"{run.cpu_s:.1f} s"])
    print(f"{hardware()}; {len(options.audio)} recordings.\n")
    print(markdown(["", "DER", "Missed", "False alarm", "Confusion", "CPU time"], table))
    return bool(rates[0] == min(rates))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("truth", type=Path, help="an RTTM file whose file ids are the recordings' stems")
    add("audio", type=Path, nargs="+", help="recordings of one channel")
    add("--thresholds", type=float, nargs="+", default=[0.5, 0.7], help="sherpa-onnx's, to try")
    add("--program", type=Path, default=TOP / "build/release/earmark")
    add("--system", default="neural")
    add("--venv", type=Path, metavar="DIR", default=TOP / "build/throughput/diarization")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return 0 if compare(options, Path(scratch) / "found.rttm") else 1
        except (StepError, OSError) as error:
            say(str(error))
            return 3


if __name__ == "__main__":
    sys.exit(main())
