from .annotation import annotate
from .comparison_plots import plot_ranking, plot_robustness, plot_speed
from .explanation_plot import plot_explanation
from .pages import write_report
from .paper_plots import plot_grids, plot_reproduction, plot_saae_curves, plot_scales, plot_spaces
from .recording_plots import plot_overview, plot_places, plot_timeline
from .score_plots import plot_calibration, plot_classes, plot_confusion, plot_people
from .study_plots import plot_conditions, plot_time_course

__all__ = [
    "annotate",
    "plot_calibration",
    "plot_classes",
    "plot_conditions",
    "plot_confusion",
    "plot_explanation",
    "plot_grids",
    "plot_overview",
    "plot_people",
    "plot_places",
    "plot_ranking",
    "plot_reproduction",
    "plot_robustness",
    "plot_saae_curves",
    "plot_scales",
    "plot_spaces",
    "plot_speed",
    "plot_time_course",
    "plot_timeline",
    "write_report",
]
