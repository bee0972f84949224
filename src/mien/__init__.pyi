from . import classifiers, descriptors, faces, reports
from .datasets import Dataset, load_dataset
from .descriptors import register_pattern
from .errors import InputError, MienError
from .evaluation import Comparison, Evaluation, Reproduction, compare, evaluate, reproduce
from .measurements import Column, FaceBatch, Measurement, register_measurement
from .methods import Feature, Method, Model, explain, features, load_model, make_method, train
from .recognition import Faces, Recognition, Recognizer, Record, Stream
from .studies import Study, Timeline, summarize

__all__ = [
    "Column",
    "Comparison",
    "Dataset",
    "Evaluation",
    "FaceBatch",
    "Faces",
    "Feature",
    "InputError",
    "Measurement",
    "Method",
    "MienError",
    "Model",
    "Recognition",
    "Recognizer",
    "Record",
    "Reproduction",
    "Stream",
    "Study",
    "Timeline",
    "classifiers",
    "compare",
    "descriptors",
    "evaluate",
    "explain",
    "faces",
    "features",
    "load_dataset",
    "load_model",
    "make_method",
    "register_measurement",
    "register_pattern",
    "reports",
    "reproduce",
    "summarize",
    "train",
]
