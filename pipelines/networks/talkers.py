#!/usr/bin/env python3
"""Trains pipelines/talkers.tdnn, whose mean output over a second or two tells apart the talkers of
one recording. A talker's line and room help with that, so it is no voiceprint."""

import argparse
from collections import Counter
from pathlib import Path

import jax
import numpy as np
from jax import numpy as jnp
from scipy import signal

import spectra
import tdnn
from sounds import other_sounds
from spectra import Array, Random, gains, responses
from tdnn import Layer

LAYERS = [Layer(80, 4, 2), Layer(128, 3, 2), Layer(160), Layer(48)]
PAIRS, FRAMES = 96, 128
SPEEDS = (17, 18, 20, 22, 23)  # In twentieths. Each makes new talkers of the same people.


def spoken_power(samples: Array, random: Random) -> Array:
    power = spectra.mel_power(samples)
    spoken = spectra.is_spoken(power)
    if random.random() < 0.25:
        power = spectra.mel_power(spectra.in_a_room(samples, random))
    return power[spoken]


class Talkers:
    """Recordings without their pauses, laid end to end."""

    def __init__(self, lists: list[Path], random: Random) -> None:
        recordings = [recording for path in lists for recording in spectra.read_list(path)]
        counts = Counter(speaker for speaker, _ in recordings)
        parts, names, shares = [], [], []
        for speaker, samples in recordings:
            for speed in SPEEDS if counts[speaker] < 4 else random.choice(SPEEDS, 2, False):
                power = spoken_power(signal.resample_poly(samples, 20, speed), random)
                if len(power) > 4 * FRAMES:
                    parts.append(power)
                    names.append(f"{speaker} {speed}")
                    shares.append(counts[speaker] ** -0.3)
        self.power = np.concatenate(parts)
        self.lengths = np.array([len(part) for part in parts])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.colours = np.array([np.log(part + 1e-7).mean(0) for part in parts])
        self.colours -= self.colours.mean(0)
        self.identities = np.unique(names, return_inverse=True)[1]
        self.shares = np.array(shares) / sum(shares)

    def pairs(self, others: Array, random: Random) -> tdnn.Batch:
        """Two excerpts from each of some recordings: all the first, then all the second."""
        chosen = random.choice(len(self.starts), PAIRS, replace=False, p=self.shares)
        # Half of the talkers lose most of their own colour and share another, as if in one studio.
        shared = (np.arange(PAIRS) % 2 == 0)[:, None, None]
        studio = np.exp(-0.8 * self.colours[chosen, None]) * responses(random, 1, 5)
        studio[..., :6] *= np.exp(random.uniform(0, 0.8) * np.arange(6, 0, -1))
        line = np.where(shared, studio, responses(random, PAIRS, 3))
        room = np.tile(self.lengths[chosen] - FRAMES, 2)
        offsets = random.integers(room)
        offsets[PAIRS:] = (offsets + room * random.uniform(0.2, 0.8, 2 * PAIRS) // 1)[:PAIRS]
        power = spectra.excerpts(
            self.power, np.tile(self.starts[chosen], 2) + offsets % room, FRAMES
        )
        power *= np.tile(line, (2, 1, 1)) * responses(random, 2 * PAIRS, 1.2)
        level = np.percentile(power.max(2), 90, axis=1).astype(np.float32)[:, None, None]
        bed = gains(random, 2 * PAIRS, -28, -8) * (random.random((2 * PAIRS, 1, 1)) < 0.25)
        power += spectra.random_excerpts(others, random, 2 * PAIRS, FRAMES) * (level * bed)
        return spectra.relative(power), self.identities[chosen]


def loss_of(outputs: Array, identities: Array) -> Array:
    """Each excerpt must pick out its partner by their cosine, with a margin."""
    means = outputs.mean(1)
    means /= jnp.linalg.norm(means, axis=1, keepdims=True)
    partners, both = jnp.roll(jnp.eye(2 * PAIRS), PAIRS, 0), jnp.tile(identities, 2)
    logits = 12 * (means @ means.T - 0.1 * partners)
    logits = jnp.where((both[:, None] == both) & (partners == 0), -1e4, logits)
    return -(jax.nn.log_softmax(logits) * partners).sum(1).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="+", help="one-talker recordings with speakers")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--steps", type=int, default=3000)
    options = parser.parse_args()
    random = np.random.default_rng(3)
    others, talkers = other_sounds(options.out / "sounds.npy"), Talkers(options.lists, random)
    weights = tdnn.train(LAYERS, lambda: talkers.pairs(others, random), loss_of, options.steps)
    tdnn.write(options.out / "talkers.tdnn", LAYERS, weights)


if __name__ == "__main__":
    main()
