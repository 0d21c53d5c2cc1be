#!/usr/bin/env python3
"""Builds the starter system: the default pipeline, trained on a corpus's background and calibrated
on its dev part in all three conditions. Copy the result to pipelines/starter.system to ship it."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from steps import Earmark, each, run_recipe
from study import CONDITIONS

CREDIT = "LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015), CC BY 4.0"


def build_default(
    earmark: Earmark,
    corpus: Path,
    out: Path,
    name: str,
    settings: Sequence[str],
    pipeline: str = "default",
    background: Path | None = None,
) -> Path:
    out.mkdir(parents=True, exist_ok=True)
    trained, system = out / f"{name}.trained", out / f"{name}.system"
    earmark.run(
        "train",
        *("--pipeline", pipeline, "--list", background or corpus / "background.tsv"),
        *each("--set", settings),
        *("--credit", CREDIT, "--work", out / "work", "--out", trained),
    )
    dev = corpus / "dev"
    earmark.run(
        "calibrate",
        *("--system", trained, *each("--enroll", (dev / f"{c}.trn" for c in CONDITIONS))),
        *("--trials", dev / "trials.ndx", "--key", dev / "trials.key"),
        *("--audio", corpus / "audio", "--work", out / "work", "--out", system),
    )
    return system


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, help="a folder laid out like LibriCalls")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NODE.OPTION=VALUE",
        help="override the pipeline; may be repeated",
    )


def build_starter(options: argparse.Namespace, earmark: Earmark) -> None:
    print(build_default(earmark, options.corpus, options.out, "starter", options.set))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus_options(parser)
    return run_recipe(parser, build_starter)


if __name__ == "__main__":
    sys.exit(main())
