#!/usr/bin/env python3
"""Checks filterbanks against kaldi-native-fbank, and embeddings against ONNX Runtime.

It needs `pip install kaldi-native-fbank onnxruntime numpy soundfile`. The recording must be
wide-band speech at 16 kHz, at least a minute long.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import kaldi_native_fbank
import numpy as np
import onnxruntime
import soundfile

RATE_HZ = 16000
BLOCK_FRAMES = 200
CHUNK_BLOCKS = 3
PIPELINE = """
[segment.audio]
type = "audio.decode"
rate_hz = 16000
[segment.fbank]
type = "features.fbank"
in = { audio = "audio" }
[segment.embedding]
type = "neural.embed"
in = { audio = "audio" }
[output]
fbank = "fbank"
embedding = "embedding"
"""


def reference_filterbank(samples: np.ndarray) -> np.ndarray:
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.frame_opts.snip_edges = False
    options.mel_opts.num_bins = 80
    options.mel_opts.high_freq = 0
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(RATE_HZ, samples)
    bank.input_finished()
    return np.array([bank.get_frame(t) for t in range(bank.num_frames_ready)])


def reference_embedding(session: onnxruntime.InferenceSession, frames: np.ndarray) -> np.ndarray:
    blocks = -(-len(frames) // BLOCK_FRAMES)
    filled = np.resize(frames - frames.mean(axis=0), (blocks * BLOCK_FRAMES, frames.shape[1]))
    count = -(-blocks // CHUNK_BLOCKS)
    total = 0
    for chunk in np.split(filled, [BLOCK_FRAMES * (blocks * i // count) for i in range(1, count)]):
        output = session.run(None, {session.get_inputs()[0].name: chunk[None]})[0][0]
        total += len(chunk) * output / np.linalg.norm(output)
    return total / np.linalg.norm(total)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", type=Path, help="a speaker-embedding network")
    parser.add_argument("recording", type=Path)
    parser.add_argument("--earmark", default="earmark", metavar="PATH", help="the program")
    options = parser.parse_args()
    session = onnxruntime.InferenceSession(options.network)
    speech = soundfile.read(options.recording, dtype="float32")[0]
    agrees = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clip, system, out = folder / "clip.wav", folder / "system", folder / "out.npy"

        def earmark(*words: str | Path) -> None:
            subprocess.run([options.earmark, *words, "--quiet"], check=True)

        def value_of(node: str) -> np.ndarray:
            earmark("run", "--system", system, clip, "--node", node, "--out", out)
            return np.load(out)

        (folder / "pipeline.toml").write_text(PIPELINE)
        (folder / "list.tsv").write_text(f"path\n{options.recording.resolve()}\n")
        earmark(
            *("train", "--pipeline", folder / "pipeline.toml", "--list", folder / "list.tsv"),
            *("--set", f"embedding.network={options.network}", "--out", system),
        )
        print("seconds\tlargest filterbank error\tcosine")
        for seconds in (0.5, 1.3, 2, 5, 13, 60):
            samples = speech[RATE_HZ : RATE_HZ + int(seconds * RATE_HZ)]
            samples = samples / np.abs(samples).max()
            soundfile.write(clip, samples, RATE_HZ, "FLOAT")
            frames = reference_filterbank(samples)
            error = np.abs(value_of("fbank") - frames).max()
            cosine = value_of("embedding") @ reference_embedding(session, frames)
            print(f"{seconds}\t{error:.5f}\t{cosine:.6f}")
            agrees &= bool(error < 0.01 and cosine >= 0.999)
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
