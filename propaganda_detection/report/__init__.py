"""Pages for readers. One renderer serves the report, the notebook view and the paste box."""

from propaganda_detection.report.file import render_report, write_comparison, write_report
from propaganda_detection.report.notebook import show

__all__ = ["render_report", "show", "write_comparison", "write_report"]
