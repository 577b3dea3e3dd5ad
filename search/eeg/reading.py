"""Reading a recording from a file."""

from pathlib import Path

import numpy as np

from search.eeg.recording import Recording


def read_recording(path: Path | str) -> Recording:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    times, marked = table[:, 0] - table[0, 0], table[:, -1] != 0
    codes = table[marked, -1].astype(int).astype(str)
    return Recording(
        ("TP9", "AF7", "AF8", "TP10"), table[:, 1:5], times, 256, table[0, 0], times[marked], codes
    )
