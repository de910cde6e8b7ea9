"""FCTCNN (Sensors 24(19), 6335): a chain of binary networks that peels off classes from commonest to rarest."""

from .chain import FCTCNN

__all__ = ["FCTCNN"]
