"""sherpa_embed.py NETWORK THREADS WAV...: prints sherpa-onnx's embeddings as JSON, by file name."""

import json
import sys
import wave
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import sherpa_onnx  # type: ignore[import-not-found, unused-ignore]


def main(network: str, threads: str, *paths: str) -> None:
    config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(model=network, num_threads=int(threads))
    extractor = sherpa_onnx.SpeakerEmbeddingExtractor(config)
    embeddings = {}
    for path in paths:
        stream = extractor.create_stream()
        with wave.open(path) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
            stream.accept_waveform(file.getframerate(), samples.astype(np.float32) / 32768)
        stream.input_finished()
        embedding = np.array(extractor.compute(stream))
        embeddings[Path(path).stem] = (embedding / np.linalg.norm(embedding)).tolist()
    json.dump(embeddings, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
