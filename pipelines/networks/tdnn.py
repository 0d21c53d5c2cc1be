"""Trains a time-delay neural network, and writes it as nodes/numeric/tdnn.hpp reads it."""

import struct
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
import optax
from jax import numpy as jnp

from spectra import Array

Weights = list[tuple[Array, Array]]
Batch = tuple[Array, Array]


@dataclass(frozen=True)
class Layer:
    outputs: int
    taps: int = 1
    stride: int = 1
    dilation: int = 1

    def spliced(self, frames: Array) -> Array:
        count = (frames.shape[1] - 1 - (self.taps - 1) * self.dilation) // self.stride + 1
        firsts = range(0, self.taps * self.dilation, self.dilation)
        return jnp.concatenate([frames[:, t :: self.stride][:, :count] for t in firsts], -1)


def forward(layers: Sequence[Layer], weights: Weights, frames: Array) -> tuple[Array, Weights]:
    """The outputs, and the weights with this batch's normalisation folded into them."""
    folded = []
    for layer, (matrix, bias) in zip(layers[:-1], weights, strict=False):
        sums = layer.spliced(frames) @ matrix
        mean, scale = sums.mean((0, 1)), jax.lax.rsqrt(sums.var((0, 1)) + 1e-5)
        folded.append((matrix * scale, bias - mean * scale))
        frames = jax.nn.relu((sums - mean) * scale + bias)
    return layers[-1].spliced(frames) @ weights[-1][0] + weights[-1][1], [*folded, weights[-1]]


def train(
    layers: Sequence[Layer],
    next_batch: Callable[[], Batch],
    loss_of: Callable[[Array, Array], Array],
    steps: int,
) -> Weights:
    sample = np.concatenate([next_batch()[0] for _ in range(12)])
    # Neighbouring bands are so alike that learning is slow unless they are whitened.
    centre = sample.mean((0, 1))
    variances, axes = np.linalg.eigh(np.cov(sample.reshape(-1, len(centre)).T))
    whiten = (axes / np.sqrt(variances + 0.3)).astype(np.float32)
    random, inputs, weights = np.random.default_rng(0), len(centre), []
    for layer in layers:
        rows, inputs = layer.taps * inputs, layer.outputs
        weights.append((jnp.array(random.normal(0, rows**-0.5, (rows, inputs))), jnp.zeros(inputs)))
    rate = optax.warmup_cosine_decay_schedule(0, 6e-3, steps // 30, steps)
    optimiser = optax.adamw(rate, weight_decay=0.05)

    def step(weights: Weights, state: Any, frames: Array, labels: Array) -> Any:  # noqa: ANN401
        loss, slopes = jax.value_and_grad(
            lambda w: loss_of(forward(layers, w, (frames - centre) @ whiten)[0], labels)
        )(weights)
        changes, state = optimiser.update(slopes, state, weights)
        return optax.apply_updates(weights, changes), state, loss

    state, compiled, losses = optimiser.init(weights), jax.jit(step), []
    for done in range(1, steps + 1):
        weights, state, loss = compiled(weights, state, *next_batch())
        losses.append(float(loss))
        if done % 200 == 0:
            print(f"step {done} of {steps}: loss {np.mean(losses[-200:]):.4f}", file=sys.stderr)
    (matrix, bias), *rest = forward(layers, weights, (sample - centre) @ whiten)[1]
    matrix = np.kron(np.eye(layers[0].taps), whiten) @ matrix
    return [(matrix, bias - np.tile(centre, layers[0].taps) @ matrix), *rest]


def write(path: Path, layers: Sequence[Layer], weights: Weights) -> None:
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(layers)))
        for layer, (matrix, bias) in zip(layers, weights, strict=True):
            file.write(struct.pack("<5Q", layer.taps, layer.stride, layer.dilation, *matrix.shape))
            for values in (matrix, bias):
                file.write(struct.pack("<Q", values.size) + np.asarray(values, "<f4").tobytes())
