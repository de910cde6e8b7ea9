"""A spec for a user's own files, worked out from every row of them."""

from .spec import infer_spec

__all__ = ["infer_spec"]
