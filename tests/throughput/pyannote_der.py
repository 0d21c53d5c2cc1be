"""pyannote_der.py TRUTH.rttm FOUND.rttm AUDIO...: prints the parts of the error rate as JSON."""

import json
import sys
from pathlib import Path

import soundfile  # type: ignore[import-not-found, import-untyped, unused-ignore]
from pyannote import core  # type: ignore[import-not-found, unused-ignore]
from pyannote.database import util  # type: ignore[import-not-found, unused-ignore]
from pyannote.metrics import diarization  # type: ignore[import-not-found, unused-ignore]


def main(truth: str, found: str, *paths: str) -> None:
    references, hypotheses = util.load_rttm(truth), util.load_rttm(found)
    metric = diarization.DiarizationErrorRate(collar=0.5)
    for path in paths:
        name, whole = Path(path).stem, core.Segment(0, soundfile.info(path).duration)
        metric(
            references[name], hypotheses.get(name, core.Annotation()), uem=core.Timeline([whole])
        )
    parts = ("missed detection", "false alarm", "confusion")
    json.dump([metric[part] / metric["total"] for part in parts], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
