"""A repository and a brief to write about it, and a browser tab as the server sees it."""

import itertools
import json

SPEC = "# Billing\n\n## 7.2 Late fees\n\nAn unpaid invoice accrues a monthly fee.\n\n## 7.3 Reminders\n\nOne a week.\n"
FILES = {"tally/fees.py": "def late_fee():\n    return 5\n", "tally/invoice.py": "DAYS = 30\n", "docs/spec.md": SPEC}
FEES = """\
Charge late fees

**Spec:** An unpaid invoice accrues a monthly fee.
**Current:** `tally/fees.py:2` charges a flat amount.
**Gap:**
1. There is no grace period
2. Fees do not accrue monthly
3. Reminders do not mention fees
**Fixes:**
* Wait 10 days before any fee (G1)
* Accrue 1.5% a month on the balance (G2)
**Out of scope:**
* Reminder wording (G3)
"""
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082"
)

_numbers = itertools.count(1)


class Tab:
    def __init__(self, client, brief=None, project="tally"):
        self.client = client
        self.copy = {"tab": f"tab-{next(_numbers)}", "sequence": 0, "project": project}
        if brief:
            self.copy |= {"brief": brief.pk, "version": brief.version}

    def typed(self, text, **more):
        """The working copy after an edit, to be sent now or later."""
        self.copy |= {"source": text, "sequence": self.copy["sequence"] + 1, **more}
        return dict(self.copy)

    def send(self, action, copy=None, **fields):
        return self.client.post(f"/editor/{action}", {"copy": json.dumps(copy or self.copy), **fields})

    def save(self, text, **more):
        answer = self.send("save", self.typed(text, **more)).json()
        self.copy |= {key: answer[key] for key in ("brief", "version") if key in answer}
        return answer

    def lint(self, text, **more):
        return self.send("lint", self.typed(text, **more))

    def post(self, path, **fields):
        return self.client.post(f"/editor/briefs/{self.copy['brief']}/{path}", fields)
