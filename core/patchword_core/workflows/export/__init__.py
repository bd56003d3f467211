"""A folder's results, with the user's decisions applied, in other programs' formats."""

from patchword_core.options import FORMATS, DataSetOptions, ExportFormat, FormatInfo
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.planning import plan_export
from patchword_core.workflows.export.running import Exported, run_export

__all__ = [
    "FORMATS",
    "DataSetOptions",
    "ExportFormat",
    "ExportPlan",
    "Exported",
    "FormatInfo",
    "plan_export",
    "run_export",
]
