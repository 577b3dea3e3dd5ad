"""An EEG recording, whatever file it came from."""

from dataclasses import dataclass

from graph_ssl.arrays import Array


@dataclass(frozen=True)
class Recording:
    channels: tuple[str, ...]
    samples: Array  # times x channels, in microvolts
    times: Array  # seconds from the first sample, never falling; lost samples leave a gap
    rate: float  # samples a second, where there is no gap
    start: float | None  # Unix seconds of the first sample, if the file says
    marker_times: Array  # seconds from the first sample
    marker_codes: Array  # strings

    @property
    def duration(self) -> float:
        return float(self.times[-1])
