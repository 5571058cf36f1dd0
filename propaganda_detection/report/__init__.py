"""Pages for readers. Python writes their data, and the modules in `web/` draw it."""

from propaganda_detection.report.file import render_report, write_comparison, write_report
from propaganda_detection.report.notebook import show

__all__ = ["render_report", "show", "write_comparison", "write_report"]
