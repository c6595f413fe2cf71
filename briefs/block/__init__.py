"""The one parser and linter of briefs. Plain Python: it needs no Django and no data folder."""

from briefs.block.limits import MAX_BYTES, MAX_FILE_BYTES, MAX_ITEMS
from briefs.block.parser import check, contract_from
from briefs.block.placeholders import TEMPLATE
from briefs.block.report import BriefTooLarge, InvalidBrief, Part, Problem, Report

__all__ = [
    "MAX_BYTES",
    "MAX_FILE_BYTES",
    "MAX_ITEMS",
    "TEMPLATE",
    "BriefTooLarge",
    "InvalidBrief",
    "Part",
    "Problem",
    "Report",
    "check",
    "contract_from",
]
