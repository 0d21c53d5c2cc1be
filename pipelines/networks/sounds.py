"""Music, tones and noise made at random, so that the networks learn from no one's recordings."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from spectra import RATE_HZ, Array, Random, in_a_room, mel_power, through_gsm

SOUND_FONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
PIECE_S = 6
TICKS_PER_S = 200
SCALES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 10], [0, 3, 5, 7, 10], list(range(12)))
DRUMS = 9

Event = tuple[float, list[int]]


def part(random: Random, channel: int, beat_s: float, notes: list[int]) -> list[Event]:
    """One instrument's MIDI events for a piece: a melody, chords or a drum pattern."""
    is_drums = channel == DRUMS
    program = random.choice([0, 8, 16, 24, 25, 32, 40]) if is_drums else random.integers(120)
    events: list[Event] = [(0, [0xC0 + channel, program]), (PIECE_S, [0xB0 + channel, 120, 0])]
    for control, low, high in ((7, 60, 128), (1, 0, random.choice([1, 1, 128])), (91, 0, 128)):
        events.append((0, [0xB0 + channel, control, random.integers(low, high)]))
    if is_drums:
        notes = [36, 38, 42, *random.integers(35, 82, 4)]
    step_s = beat_s * random.choice([0.25, 0.5] if is_drums else [0.25, 0.5, 0.5, 1, 2])
    at, time_s = random.integers(len(notes)), 0.0
    voices, held = random.choice([1, 1, 2, 3]), random.choice([0.3, 0.6, 1, 1])
    rests, slides = random.uniform(0, 0.4), random.random() < 0.25
    while time_s < PIECE_S:
        length_s = step_s * random.choice([1, 1, 1, 2, 3])
        at = (at + random.integers(-3, 4)) % len(notes)
        end_s = min(time_s + held * length_s, PIECE_S)
        for note in notes[at : at + 2 * voices : 2] if random.random() > rests else []:
            events.append((time_s, [0x90 + channel, note, random.integers(60, 128)]))
            events.append((end_s, [0x80 + channel, note, 0]))
        bends = np.linspace(*(random.integers(128, size=2) if slides else (64, 64)), 8)
        for when_s, bend in zip(np.linspace(time_s, end_s, 8), bends, strict=True):
            events.append((when_s, [0xE0 + channel, 0, int(bend)]))
        time_s += length_s
    return events


def midi_file(random: Random, pieces: int) -> bytes:
    track, now = bytearray(), 0
    for piece in range(pieces):
        beat_s, key = 60 / random.uniform(60, 170), random.integers(12)
        notes = [n for n in range(33, 93) if (n - key) % 12 in SCALES[piece % len(SCALES)]]
        channels = list(range(random.choice([0, 1, 1, 1, 2, 2, 3, 3, 4, 5])))
        channels += [DRUMS] if not channels or random.random() < 0.5 else []
        events = [event for channel in channels for event in part(random, channel, beat_s, notes)]
        for time_s, message in sorted(events, key=lambda event: event[0]):
            wait = round((piece * PIECE_S + time_s) * TICKS_PER_S) - now
            track += bytes([0x80 | wait >> 7, wait & 0x7F, *message])
            now += wait
    track += b"\0\xff\x2f\0"
    # The tempo is two beats a second unless the file sets it.
    header = struct.pack(">4sIHHH4sI", b"MThd", 6, 0, 1, TICKS_PER_S // 2, b"MTrk", len(track))
    return header + track


def music(random: Random, pieces: int) -> list[Array]:
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "score.mid"), Path(folder, "sound.wav")
        score.write_bytes(midi_file(random, pieces))
        options = ["-niq", "-C0", "-r", str(2 * RATE_HZ), "-O", "float", "-F", str(sound)]
        subprocess.run(["fluidsynth", *options, SOUND_FONT, score], check=True)
        samples = signal.resample_poly(soundfile.read(sound, dtype="float32")[0].sum(1), 1, 2)
    return list(samples[: pieces * PIECE_S * RATE_HZ].reshape(pieces, -1))


def switched(random: Random) -> Array:
    """The number of the burst that each sample is in; the odd ones are gaps."""
    lengths = 10 ** random.uniform(-1.3, 0.3, 2) * random.uniform(random.random(), 1, (400, 2))
    return np.searchsorted(np.cumsum(lengths), np.arange(PIECE_S * RATE_HZ) / RATE_HZ)


def tones(random: Random) -> Array:
    """Dialling, ringing, beeps, buzzes, sirens and sweeps."""
    burst, time_s = switched(random), np.arange(PIECE_S * RATE_HZ) / RATE_HZ
    wobble = random.choice([0, 0, 0.02, 0.3]) * np.sin(10 ** random.uniform(0, 2) * time_s)
    sound = np.zeros(len(burst))
    for _ in range(random.choice([1, 2, 2, 3])):
        pitches_hz = 10 ** random.uniform(1.8, 3.4, random.choice([1, 4]))
        hz = random.choice(pitches_hz, burst[-1] + 1)[burst] * (1 + wobble)
        wave = np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ)
        sound += np.tanh(random.choice([0.1, 0.1, 20]) * wave)
    return sound * (1 - burst % 2 * (random.random() < 0.8))


def noise(random: Random) -> Array:
    """Hiss, rumble, gusts, knocks and clicks."""
    burst = switched(random)
    sound = random.normal(size=len(burst))
    for _ in range(random.integers(4)):
        radius, angle = random.uniform(0.5, 0.99), np.pi * random.random() ** 2
        sound = signal.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], sound)
    levels = random.uniform(0.2, 1, burst[-1] + 1)[burst] * (1 - burst % 2)
    onsets = np.abs(np.diff(levels, prepend=0))
    envelope = [np.ones(len(burst)), levels, onsets][random.integers(3)]
    return sound * signal.lfilter([1], [1, 10 ** random.uniform(-3.3, -1) - 1], envelope)


def recorded(sound: Array, random: Random) -> Array:
    sound = sound / (np.abs(sound).max() + 1e-9) + random.normal(0, 1e-4, len(sound))
    if random.random() < 0.2:
        sound = in_a_room(sound, random)
    if random.random() < 0.2:
        sound = np.tanh(random.uniform(1, 8) * sound)
    return mel_power(through_gsm(sound) if random.random() < 0.4 else sound)


def other_sounds(cache: Path) -> Array:
    """The mel power of two hours that hold no speech."""
    if not cache.exists():
        random = np.random.default_rng(1)
        sounds = music(random, 900) + [make(random) for make in [tones, noise] * 150]
        order = random.permutation(len(sounds))
        np.save(cache, np.concatenate([recorded(sounds[i], random) for i in order]))
    return np.load(cache)
