"""Time every feature through each interface."""
