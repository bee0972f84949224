from .recognizer import Recognizer, Stream
from .record import Record
from .results import Faces, Recognition

__all__ = ["Faces", "Recognition", "Recognizer", "Record", "Stream"]
