"""The shape of a receipt. One that an earlier version froze is given as it was stored, so extra fields stay."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from trident.api.route import Answer
from trident.pipeline.contract import Contract


class Record(Answer):
    model_config = ConfigDict(extra="allow")


class PullRequest(Record):
    number: int
    url: str


class ProvenFix(Record):
    id: str
    text: str
    proof: Literal["proven", "not_proven", "none"]


class CheckRecord(Record):
    name: str
    command: str
    commit: str
    passed: bool
    attempt: int


class ReviewRecord(Record):
    reviewer: str
    vendor: str
    commit: str
    passed: bool
    summary: str
    fixes: list[dict[str, Any]] = Field(description="Its ruling on each fix.")
    findings: list[dict[str, Any]]


class FlagRecord(Record):
    kind: str
    text: str


class CommitRecord(Record):
    commit: str
    author: str
    subject: str


class Cost(Record):
    calls: int
    unpriced_calls: int
    usd: float | None = Field(description="The sum over the calls that reported a cost, or null if none did.")
    input_tokens: int
    output_tokens: int
    cached_tokens: int


class DecisionRecord(Record):
    kind: str
    action: str
    by: str
    automatic: bool
    message: str


class Receipt(Record):
    run: int
    project: str
    title: str
    state: str
    target: str
    branch: str | None
    pull_request: PullRequest | None
    start: str | None
    head: str | None
    merge_commit: str | None
    rounds: int
    reverts: int | None
    # It merged after the backup that was restored, so the evidence ends at that backup.
    merged_after_backup: bool = False
    contract: Contract
    contract_version: int
    plan: dict[str, Any] | None
    commits: list[CommitRecord]
    fixes: list[ProvenFix]
    checks: list[CheckRecord]
    reviews: list[ReviewRecord]
    vendors: list[str]
    findings: list[dict[str, Any]]
    flags: list[FlagRecord]
    cost: Cost
    decisions: list[DecisionRecord]
