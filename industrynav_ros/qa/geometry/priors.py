"""What is taken for granted about a frame that has no metric depth. Metres and radians."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """Chosen on 67 records of NVIDIA's data set. benchmarks/qa_fit.py fits them anew and cross-validates."""

    focal: float = 0.68
    """In image widths."""
    pitch: float = 0.87
    height: float = 8.4
    pallet_side: float = 1.2
    pallet_middle: float = 0.6
    """The height of the middle of a pallet with its load."""
    buffer_length: float = 6.2
    buffer_shape: float = 0.355
    """Its width over its length."""
    overlap: float = 0.14
    """The share of a pallet's mask that lies on a buffer's when it stands there."""
    overhang: float = 0.4
    """A centre so near a buffer may count as in it: the data set has no distance between 0 and 0.45."""


FITTED = Priors()
