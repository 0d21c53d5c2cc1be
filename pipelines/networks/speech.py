#!/usr/bin/env python3
"""Trains pipelines/speech.tdnn, which tells speech, alone or over other sound, from the rest."""

import argparse
from pathlib import Path

import numpy as np
import optax
from scipy import signal

import spectra
import tdnn
from sounds import other_sounds
from spectra import BANDS, Array, Random, gains, responses
from tdnn import Layer

LAYERS = [Layer(48, 4, 4), *(Layer(48, 3, 1, d) for d in (1, 2, 4, 8)), Layer(1)]
EXAMPLES, FRAMES, CONTEXT_FRAMES = 32, 480, 60


def labelled_speech(lists: list[Path], random: Random) -> list[Array]:
    """For each list, mel power with a last column that is 1 for speech."""
    pools = []
    for path in lists:
        parts = []
        for _, samples in spectra.read_list(path):
            if random.random() < 0.6:
                samples = signal.resample_poly(samples, 20, random.integers(15, 30))
            power = spectra.mel_power(samples)
            spoken = spectra.is_spoken(power)
            if random.random() < 0.25:
                samples = spectra.in_a_room(samples, random)
            if random.random() < 0.15:
                samples = np.tanh(random.uniform(0.5, 4) * samples / samples.std())
            # Talk is often slower than reading, with drawn-out vowels.
            pace = random.choice([1, 1, 0.85, 0.7, 0.6])
            frames = np.arange(0, len(power) - 1, pace).astype(int)
            parts.append(np.column_stack([spectra.mel_power(samples), spoken])[frames])
        pools.append(np.concatenate(parts))
    return pools


def mixtures(pools: list[Array], others: Array, random: Random) -> tdnn.Batch:
    def chance(share: float) -> Array:
        return random.random((EXAMPLES, 1, 1)) < share

    def other() -> Array:
        sound = spectra.random_excerpts(others, random, EXAMPLES, FRAMES)
        return sound * responses(random, EXAMPLES, 5)

    each = EXAMPLES // len(pools)
    speech = np.concatenate([spectra.random_excerpts(p, random, each, FRAMES) for p in pools])
    # Speech takes all of an example, none of it, or what is on one side of a cut.
    time, cut = np.arange(FRAMES)[:, None], random.integers(-150, FRAMES + 150, (EXAMPLES, 1, 1))
    talking = ((time < cut) ^ chance(0.5)) & chance(0.8)
    gap = np.abs(time - cut) < random.integers(-20, 50, (EXAMPLES, 1, 1))
    bed = gains(random, EXAMPLES, -25, -2) * chance(0.4)
    alone = gains(random, EXAMPLES, -15, 8) * chance(0.9) * ~gap
    power = speech[..., :BANDS] * (talking * responses(random, EXAMPLES, 5))
    power += other() * np.where(talking, bed, np.maximum(alone, bed))
    # A telephone's band, so that neither having nor lacking the edges is a sign of speech.
    edges = np.maximum(random.uniform(0, 8, (EXAMPLES, 1, 1)) - np.arange(BANDS), 0)
    edges += np.maximum(np.arange(BANDS) - random.uniform(34, 40, (EXAMPLES, 1, 1)), 0)
    power *= np.exp(-edges * chance(0.4)).astype(np.float32)
    hiss = random.standard_gamma(4, (FRAMES, BANDS), np.float32) / 4
    power += hiss * (responses(random, EXAMPLES, 6) * gains(random, EXAMPLES, -75, -12))
    labels = (speech[..., BANDS:] * talking)[:, CONTEXT_FRAMES + 2 : -CONTEXT_FRAMES : 4]
    return spectra.relative(power), labels


def loss_of(log_odds: Array, labels: Array) -> Array:
    return optax.sigmoid_binary_cross_entropy(log_odds, labels).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lists", type=Path, nargs="+", help="recordings of speech alone")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--steps", type=int, default=7000)
    options = parser.parse_args()
    random = np.random.default_rng(2)
    others = other_sounds(options.out / "sounds.npy")
    pools = labelled_speech(options.lists, random)
    weights = tdnn.train(LAYERS, lambda: mixtures(pools, others, random), loss_of, options.steps)
    tdnn.write(options.out / "speech.tdnn", LAYERS, weights)


if __name__ == "__main__":
    main()
