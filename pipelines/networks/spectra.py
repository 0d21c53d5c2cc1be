"""Mel power spectra as nodes/features/relative_spectra.hpp computes them, and ways to vary them."""

import csv
import io
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from scipy import fft, ndimage, signal

Array = Any
Random = Any

RATE_HZ = 8000
BANDS = 40
PEAK_REACH_FRAMES = 50
FLOOR_NATS = -14.0


def mel_filters() -> Array:
    bins = np.log1p(np.linspace(0, RATE_HZ / 2, 129) / 700)
    edges = np.linspace(np.log1p(100 / 700), np.log1p(3800 / 700), BANDS + 2)
    distances = np.abs(bins[:, None] - edges[1:-1]) / (edges[1] - edges[0])
    return np.maximum(1 - distances, 0).astype(np.float32)


def mel_power(samples: Array) -> Array:
    """frames x bands, scaled so that the loud frames' strongest band is 1."""
    padded = np.pad(samples.astype(np.float32), 60, "symmetric")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 200)[::80]
    frames = frames - frames.mean(1, keepdims=True)
    frames[:, 1:] -= 0.97 * frames[:, :-1]
    frames[:, 0] *= 0.03
    power = np.abs(fft.rfft(frames * np.hamming(200).astype(np.float32), 256)) ** 2 @ mel_filters()
    return power / (np.percentile(power.max(1), 90) + 1e-12)


def relative(power: Array) -> Array:
    """Log power under the highest value nearby. The last axes are frames and bands."""
    logs = np.log(power + 1e-12)
    peaks = ndimage.maximum_filter1d(logs.max(-1), 2 * PEAK_REACH_FRAMES + 1, mode="nearest")
    return np.maximum(logs - peaks[..., None], FLOOR_NATS)


def is_spoken(power: Array) -> Array:
    """For a recording of speech alone, the frames that are loud or in a short pause."""
    level = ndimage.uniform_filter1d(np.log(power.sum(1) + 1e-9), 3)
    noise, peak = np.percentile(level, [5, 95])
    loud = level > max(peak - 8, noise + 0.3 * (peak - noise))
    return ndimage.binary_closing(ndimage.binary_opening(loud, np.ones(4)), np.ones(20))


def read_list(path: Path) -> list[tuple[str, Array]]:
    """The speaker and the samples of each recording."""
    recordings = []
    with path.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            samples, rate_hz = soundfile.read(path.parent / row["path"], dtype="float32")
            recordings.append((row["speaker"], signal.resample_poly(samples, RATE_HZ, rate_hz)))
    return recordings


def through_gsm(samples: Array) -> Array:
    file = io.BytesIO()
    soundfile.write(file, 0.7 * samples / np.abs(samples).max(), RATE_HZ, "GSM610", format="WAV")
    return soundfile.read(io.BytesIO(file.getvalue()), len(samples), dtype="float32")[0]


def in_a_room(samples: Array, random: Random) -> Array:
    length = int(random.uniform(0.15, 0.8) * RATE_HZ)
    echoes = random.normal(size=length) * np.exp(-6.9 * np.arange(length) / length)
    echoes *= 10 ** random.uniform(-0.7, 0.2) / np.linalg.norm(echoes)
    echoes[0] = 1
    return signal.oaconvolve(samples, echoes.astype(np.float32))[: len(samples)]


def gains(random: Random, count: int, low_db: float, high_db: float) -> Array:
    return (10 ** (random.uniform(low_db, high_db, (count, 1, 1)) / 10)).astype(np.float32)


def responses(random: Random, count: int, deviation_db: float) -> Array:
    """Smooth random frequency responses, as factors of power: count x 1 x bands."""
    orders = np.arange(1, 7)[:, None]
    ripples = np.cos(np.pi * orders * (np.arange(BANDS) + 0.5) / BANDS) / orders
    decibels = random.normal(0, deviation_db, (count, 1, len(orders))) @ ripples
    return (10 ** (decibels / 10)).astype(np.float32)


def excerpts(power: Array, starts: Array, frames: int) -> Array:
    return power[starts[:, None] + np.arange(frames)]


def random_excerpts(power: Array, random: Random, count: int, frames: int) -> Array:
    return excerpts(power, random.integers(len(power) - frames, size=count), frames)
