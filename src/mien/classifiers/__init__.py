"""Scikit-learn estimators that take people as groups and suit very wide features."""

from mien.classifiers.base import Adapted, Classifier
from mien.classifiers.classical import DecisionTree, QuadraticDiscriminant
from mien.classifiers.kernel_svm import KernelSVM
from mien.classifiers.nearest import NearestCentre, NearestNeighbours, SparseRepresentation
from mien.classifiers.normalisers import Procrustes, Standardise
from mien.classifiers.spaces import LDASpace, PCASpace
from mien.classifiers.svm import SVM
from mien.classifiers.voting import Projected, SpaceVote

__all__ = [
    "SVM",
    "Adapted",
    "Classifier",
    "DecisionTree",
    "KernelSVM",
    "LDASpace",
    "NearestCentre",
    "NearestNeighbours",
    "PCASpace",
    "Procrustes",
    "Projected",
    "QuadraticDiscriminant",
    "SpaceVote",
    "SparseRepresentation",
    "Standardise",
]
