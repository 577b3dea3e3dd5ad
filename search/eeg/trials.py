"""Cutting a recording into trials, and each trial into windows."""

import numpy as np

from graph_ssl.arrays import Array
from search.eeg.recording import Recording

BAND = (1.0, 30.0)
EDGES = np.arange(0.1, 0.81, 0.1)


def window_means(recording: Recording, onsets: Array) -> Array:
    """Trials x windows x channels; NaN for a trial that falls outside the recording."""
    from scipy import signal

    band = signal.butter(4, BAND, "bandpass", fs=recording.rate, output="sos")
    sums = np.pad(signal.sosfiltfilt(band, recording.samples, axis=0).cumsum(axis=0), ((1, 0), (0, 0)))
    edges = np.searchsorted(recording.times, onsets[:, None] + EDGES)
    means = np.diff(sums[edges], axis=1) / np.diff(edges).clip(1)[:, :, None]
    means[(onsets < 0) | (onsets + EDGES[-1] > recording.duration)] = np.nan
    return means
