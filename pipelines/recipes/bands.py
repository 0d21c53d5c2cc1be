#!/usr/bin/env python3
"""Measures a system on telephone calls, on wide-band recordings, and on trials across the two."""

import argparse
import sys
from pathlib import Path

from corpus import Call, read_calls
from steps import Earmark, run_recipe, write_rows
from study import CONDITIONS, Lists, Study, cost_and_eer


def enrolled_calls(corpus: Path, part: str, condition: str) -> dict[str, Call]:
    calls = {call.name: call for call in read_calls(corpus / f"{part}.tsv")}
    lines = (corpus / part / f"{condition}.trn").read_text(encoding="utf-8").splitlines()
    return {model: calls[Path(audio).stem] for model, audio in map(str.split, lines)}


def crossed(
    folder: Path, models: dict[str, Call], enrolled_in: Path, tests: list[Call], tested_in: Path
) -> Lists:
    """Every model against every recording of its gender, but for those of its own session."""
    audio = folder / "audio"
    audio.mkdir(parents=True, exist_ok=True)
    for corpus, calls in ((enrolled_in, models.values()), (tested_in, tests)):
        for call in calls:
            if not (link := audio / Path(call.path).name).exists():
                link.symlink_to(corpus.resolve() / call.path)
    enrolments = ((model, f"{Path(call.path).name}:A") for model, call in models.items())
    write_rows(folder / "enroll.trn", enrolments, " ")
    answers = [
        (model, test.name, "target" if test.speaker == call.speaker else "nontarget")
        for model, call in models.items()
        for test in tests
        if test.gender == call.gender and test.session != call.session
    ]
    for name in ("trials.key", "trials.ndx"):
        write_rows(folder / name, answers, " ")
    return Lists(folder, "enroll", audio)


def measure(options: argparse.Namespace, earmark: Earmark) -> None:
    study = Study(earmark, options.corpus, options.out, {}, options.seeds)
    part, system = options.part, options.system
    listed = {f"calls, {name}": study.lists(part, name) for name in CONDITIONS}
    listed["wide-band"] = Lists(options.wide / part, "enroll", options.wide / "audio")
    rows = []
    for number, (name, lists) in enumerate(listed.items()):
        off = study.score(f"listed{number}", system, lists, "off")
        adapted = study.sweep(system, lists, "--adapt", "unsupervised", "--seeds", study.seeds)[0]
        rows.append([name, cost_and_eer(off), f"{off['bayes_dcf']:.4f}", cost_and_eer(adapted)])
    header = ["Trials", "minDCF / EER", "Actual DCF", "Unsupervised adaptation, shuffled"]
    study.table("The corpora's own lists", header, rows)

    sets = {"calls": (options.corpus, "1call"), "wide-band": (options.wide, "enroll")}
    rows = []
    for first, (enrolled_in, condition) in sets.items():
        models = enrolled_calls(enrolled_in, part, condition)
        rows.append([first])
        for second, (tested_in, _) in sets.items():
            name = f"{first}-{second}"
            tests = read_calls(tested_in / f"{part}.tsv")
            lists = crossed(study.place(name), models, enrolled_in, tests, tested_in)
            rows[-1].append(cost_and_eer(study.score(name, system, lists, "off")))
    study.table("All pairs", ["Enrolled on", *(f"Tested on {name}" for name in sets)], rows)
    print("\n\n".join(study.report))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder laid out like LibriCalls")
    parser.add_argument("wide", type=Path, help="the same speakers, laid out like LibriWide")
    parser.add_argument("--system", type=Path, default="neural", help="default: neural")
    parser.add_argument("--part", choices=("dev", "eval"), default="eval", help="default: eval")
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="trial orders (5)")
    return run_recipe(parser, measure)


if __name__ == "__main__":
    sys.exit(main())
