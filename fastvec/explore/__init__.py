"""Searching, inspecting and drawing."""

from fastvec.explore.inspection import inspect_training
from fastvec.explore.plots import plot_loss, plot_words
from fastvec.explore.projector import export_projector
from fastvec.explore.search import SentenceIndex
from fastvec.explore.watch import Watch

__all__ = ["SentenceIndex", "Watch", "export_projector", "inspect_training", "plot_loss", "plot_words"]
