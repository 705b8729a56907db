"""The owners of the models' matrices."""

from fastvec.models.weights.base import Weights

__all__ = ["Weights"]
