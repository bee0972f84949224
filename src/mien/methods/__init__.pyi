from .catalogue import make_method
from .explanation import Explanation, explain
from .feature import Feature
from .feature_table import FeatureTable, features
from .method import Method
from .model import Model, load_model
from .training import train

__all__ = [
    "Explanation",
    "Feature",
    "FeatureTable",
    "Method",
    "Model",
    "explain",
    "features",
    "load_model",
    "make_method",
    "train",
]
