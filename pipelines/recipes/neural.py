#!/usr/bin/env python3
"""Builds the neural system: the neural pipeline, trained on a corpus's background and calibrated on
its dev part. It needs the networks. Copy the result to pipelines/neural.system to ship it."""

import argparse
import sys
from pathlib import Path

from corpus import grouped, read_calls
from starter import add_corpus_options, build_default
from steps import Earmark, run_recipe, write_rows


def write_background(path: Path, calls: Path, wide: Path) -> None:
    """The calls, and a wide-band recording of each dev speaker. With only one each, those show
    where wide-band audio lies, and teach nothing about the sessions that calibration uses."""
    rows = [("path", "speaker", "band")]
    for call in read_calls(calls / "background.tsv"):
        rows.append((str(calls.resolve() / call.path), call.speaker, "telephone"))
    for speaker, theirs in grouped(read_calls(wide / "dev.tsv"), lambda call: call.speaker).items():
        rows.append((str(wide.resolve() / theirs[0].path), speaker, "wide"))
    write_rows(path, rows)


def build_neural(options: argparse.Namespace, earmark: Earmark) -> None:
    background = options.out / "background.tsv"
    write_background(background, options.corpus, options.wide)
    print(
        build_default(
            earmark, options.corpus, options.out, "neural", options.set, "neural", background
        )
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_options(parser)
    parser.add_argument("wide", type=Path, help="wide-band recordings, listed in its dev.tsv")
    return run_recipe(parser, build_neural)


if __name__ == "__main__":
    sys.exit(main())
