"""Metrics, evaluation, comparison, and the papers' experiments."""

from mien.evaluation.comparison import compare
from mien.evaluation.metrics import Evaluation
from mien.evaluation.papers import Reproduction, reproduce
from mien.evaluation.ranking import Comparison
from mien.evaluation.validation import evaluate

__all__ = ["Comparison", "Evaluation", "Reproduction", "compare", "evaluate", "reproduce"]
