"""sherpa_diarize.py MODELS THREADS THRESHOLD AUDIO...: prints sherpa-onnx's turns as RTTM."""

import sys
from pathlib import Path

import sherpa_onnx  # type: ignore[import-not-found, unused-ignore]
import soundfile  # type: ignore[import-not-found, import-untyped, unused-ignore]
import soxr  # type: ignore[import-not-found, import-untyped, unused-ignore]


def main(models: str, threads: str, threshold: str, *paths: str) -> None:
    segmentation = sherpa_onnx.OfflineSpeakerSegmentationPyannoteModelConfig(
        model=f"{models}/segmentation.onnx"
    )
    config = sherpa_onnx.OfflineSpeakerDiarizationConfig(
        segmentation=sherpa_onnx.OfflineSpeakerSegmentationModelConfig(
            pyannote=segmentation, num_threads=int(threads)
        ),
        embedding=sherpa_onnx.SpeakerEmbeddingExtractorConfig(
            model=f"{models}/campplus.onnx", num_threads=int(threads)
        ),
        clustering=sherpa_onnx.FastClusteringConfig(threshold=float(threshold)),
    )
    diarizer = sherpa_onnx.OfflineSpeakerDiarization(config)
    for path in paths:
        samples, rate_hz = soundfile.read(path, dtype="float32")
        turns = diarizer.process(soxr.resample(samples, rate_hz, diarizer.sample_rate))
        for turn in turns.sort_by_start_time():
            times = f"{turn.start:.3f} {turn.end - turn.start:.3f}"
            print(f"SPEAKER {Path(path).stem} 1 {times} <NA> <NA> {turn.speaker} <NA> <NA>")


if __name__ == "__main__":
    main(*sys.argv[1:])
