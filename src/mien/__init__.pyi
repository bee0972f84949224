from . import classifiers, descriptors, faces, reports
from .datasets.dataset import Dataset
from .datasets.loading import load_dataset
from .descriptors import register_pattern
from .errors import InputError, MienError
from .evaluation import Comparison, Evaluation, Reproduction, compare, evaluate, reproduce
from .measurements import Column, FaceBatch, Measurement, register_measurement
from .methods.catalogue import make_method
from .methods.explanation import explain
from .methods.feature import Feature
from .methods.method import Method
from .methods.model import Model, load_model
from .methods.training import train
from .recognition.feature_table import features
from .recognition.recognizer import Recognizer, Stream
from .recognition.record import Record
from .recognition.results import Faces, Recognition
from .studies.study import Study, summarize
from .studies.timeline import Timeline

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
