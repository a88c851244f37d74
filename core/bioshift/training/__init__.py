"""The one training loop, with its batching, device and precision."""
