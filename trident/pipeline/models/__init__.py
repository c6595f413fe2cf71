from trident.pipeline.models.checks import CheckResult
from trident.pipeline.models.remarks import Remark
from trident.pipeline.models.reviews import Finding, Review
from trident.pipeline.models.run import Attachment, ContractVersion, Plan, Receipt, Run, Submission

__all__ = [
    "Attachment",
    "CheckResult",
    "ContractVersion",
    "Finding",
    "Plan",
    "Receipt",
    "Remark",
    "Review",
    "Run",
    "Submission",
]
