"""What Trident must be allowed to do in a repository, and the events that it listens for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Permission:
    name: str
    label: str
    level: str
    purpose: str
    required: bool = True

    def __str__(self) -> str:
        return f"{self.label} ({self.level}), {self.purpose}"


PERMISSIONS = [
    Permission("contents", "Contents", "write", "to push branches and merge"),
    Permission("pull_requests", "Pull requests", "write", "to open and review pull requests"),
    Permission("issues", "Issues", "write", "to follow, answer and label issues"),
    Permission("statuses", "Commit statuses", "write", "to read CI and post Trident's verdict"),
    Permission("actions", "Actions", "read", "to read CI's results and logs"),
    Permission("checks", "Checks", "read", "to see checks other than Actions and statuses", required=False),
    Permission("workflows", "Workflows", "write", "to push changes to .github/workflows", required=False),
]
# A changed workflow runs with the repository's secrets, so an admin grants that one by hand.
APP_PERMISSIONS = {each.name: each.level for each in PERMISSIONS if each.name != "workflows"} | {"metadata": "read"}
EVENTS = [
    "check_run",
    "check_suite",
    "issue_comment",
    "issues",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "repository",
    "status",
    "workflow_run",
]
