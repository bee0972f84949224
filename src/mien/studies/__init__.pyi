from .study import Study, summarize
from .timeline import Episode, Timeline

__all__ = ["Episode", "Study", "Timeline", "summarize"]
