"""Scores for pictures from the EEG of someone who watched them."""

from search.eeg.decoder import Decoder, train
from search.eeg.reading import read_recording
from search.eeg.recording import Recording

__all__ = ["Decoder", "Recording", "read_recording", "train"]
