"""Recording conditions for the false-alarm benchmark. Each does the same to every recording.

Those in CHOSEN were used to design the normalisation and set its constants. Those in HELD_OUT are
only for reporting: do not tune anything on them.
"""

import io
from collections.abc import Callable

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy import signal

RATE_HZ = 8000

Samples = NDArray[np.float32]
Condition = Callable[[Samples], Samples]


def plain(samples: Samples) -> Samples:
    return samples


def room(seed: int, decay_s: float, direct_db: float, echo_s: float = 0) -> Condition:
    length = int(decay_s * RATE_HZ)
    response = np.random.default_rng(seed).normal(size=length) * np.logspace(0, -3, length)
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[int(echo_s * RATE_HZ)] = 0.6
    response[0] = 1
    return lambda samples: signal.oaconvolve(samples, response.astype("f4"))[: len(samples)]


def noise(source: Samples, snr_db: float) -> Condition:
    def add(samples: Samples) -> Samples:
        start = len(samples) * 7919 % (len(source) - len(samples))
        gain = samples.std() / source.std() * 10 ** (-snr_db / 20)
        return samples + gain * source[start : start + len(samples)]

    return add


def band(low_hz: float, high_hz: float) -> Condition:
    sections = signal.butter(6, [low_hz, high_hz], "band", fs=RATE_HZ, output="sos")
    return lambda samples: signal.sosfilt(sections, samples)


def speed(slower: int, faster: int) -> Condition:
    return lambda samples: signal.resample_poly(samples, slower, faster)


def codec(subtype: str, peak: float) -> Condition:
    """A low peak leaves the codec few levels."""

    def recode(samples: Samples) -> Samples:
        file = io.BytesIO()
        soundfile.write(file, samples * (peak / abs(samples).max()), RATE_HZ, subtype, format="WAV")
        file.seek(0)
        return soundfile.read(file, len(samples), dtype="float32")[0]

    return recode


def clipping(samples: Samples) -> Samples:
    return samples.clip(-0.3 * samples.std(), 0.3 * samples.std())


def overdrive(samples: Samples) -> Samples:
    return np.tanh(2.5 * samples / samples.std() + 0.5) - np.tanh(0.5)


HISS = np.random.default_rng(0).normal(size=240 * RATE_HZ).astype("f4")
RUMBLE = signal.lfilter([1], [1, -0.95], HISS).astype("f4")
BUZZ = signal.sawtooth(2 * np.pi * 100 * np.arange(len(HISS)) / RATE_HZ).astype("f4")

CHOSEN: dict[str, Condition] = {
    "room": room(1, 0.6, 0),
    "hiss": noise(HISS, 5),
    "clipping": clipping,
    "gsm": codec("GSM610", 0.02),
    "slow": speed(8, 7),
    "muffled": band(200, 1800),
}

HELD_OUT: dict[str, Condition] = {
    "hall": room(5, 1.2, 3, echo_s=0.04),
    "machine": noise(RUMBLE / RUMBLE.std() + BUZZ, 3),
    "overdrive": overdrive,
    "four bits": codec("PCM_U8", 0.06),
    "fast": speed(5, 6),
    "tinny": band(800, 3400),
}
