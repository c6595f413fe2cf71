"""Quoting a section of a spec, and following it."""

import pytest

from briefs.grounding import Quote, Repository
from briefs.grounding.limits import MAX_DOCUMENT_BYTES, MAX_QUOTE_BYTES
from trident.vcs.mirror import Mirror

FEES = "An unpaid invoice accrues a monthly fee\non the outstanding balance."
SPEC = f"""\
---
title: Tally
---
# Tally

## 7 Billing

### 7.1 Limits

At most 100 lines.

### 7.2 Late `fees`

{FEES}

#### 7.2.1 Formula

```python
# not a heading
if late:
    charge()
```

## 8 Refunds

### Limits

Within thirty days of the payment.

### Example

A card payment goes back to the card.

### Example

Cash is returned at the desk.
"""
LATE = "tally/billing/late-fees"


def holding(repo, files):
    return Repository(Mirror(repo.path / ".git"), repo.commit(files))


def outline(repository, path):
    return [(each.heading, each.level, each.line) for each in repository.sections(path)]


def test_markdown_sections_have_keys_that_tell_repeated_headings_apart(repo):
    sections = holding(repo, {"spec.md": SPEC}).sections("spec.md")
    assert [each.key.removeprefix("tally/") for each in sections] == [
        *("tally", "billing", "billing/limits", "billing/late-fees", "billing/late-fees/formula"),
        *("refunds", "refunds/limits", "refunds/example", "refunds/example~2"),
    ]
    late = sections[3]
    assert (late.heading, late.level, late.line) == ("7.2 Late fees", 3, 12)
    assert late.text.startswith(FEES)
    assert late.text.endswith("    charge()\n```")


def test_restructuredtext_and_plain_text_have_sections_too(repo):
    repository = holding(
        repo,
        {
            "a.rst": "=====\nTally\n=====\n\nFees\n====\n\nFlat.\n\n----\n\nCap\n~~~\n\nNone.\n\nMail\n====\n\nSent.\n",
            "b.txt": "Intro.\n\n1. Fees\n\nFlat.\n\n1. One\n2. Two\n\n1.1 Cap\n\nNone.\n",
            "c.txt": "\ufeffOnly prose.\r\n",
        },
    )
    assert outline(repository, "a.rst") == [("Tally", 1, 1), ("Fees", 2, 5), ("Cap", 3, 12), ("Mail", 2, 17)]
    assert outline(repository, "b.txt") == [("b.txt", 0, 1), ("1. Fees", 1, 3), ("1.1 Cap", 2, 10)]
    assert repository.quote("c.txt", "~top").text == "Only prose."


def test_the_likeliest_specs_come_first(repo):
    best_first = ["docs/spec.md", "docs/design.rst", "rfcs/fees.md", "README.md", "notes.txt", "CHANGELOG.md"]
    repository = holding(repo, dict.fromkeys([*best_first, "requirements.txt", "spec.py"], "Text.\n"))
    assert repository.spec_files() == [*best_first, "requirements.txt"]


def test_a_quote_is_pinned_and_survives_being_stored(repo):
    repository = holding(repo, {"spec.md": SPEC})
    quote = Quote.model_validate_json(repository.quote("spec.md", LATE).model_dump_json())
    assert (quote.commit, quote.heading) == (repo.tip(), "7.2 Late fees")
    assert repository.status(quote).current == quote


def test_a_quote_that_cannot_be_made_says_why(repo):
    repository = holding(
        repo,
        {"a.md": "# Empty\n# Long\n" + "x" * (MAX_QUOTE_BYTES + 1), "b.md": "x" * (MAX_DOCUMENT_BYTES + 1), "c.py": ""},
    )
    for path, key, why in [
        ("gone.md", "a", "There is no file gone.md"),
        ("c.py", "a", "not a Markdown"),
        ("b.md", "~top", "limit of 1 MB"),
        ("a.md", "other", "no such section"),
        ("a.md", "empty", "no text under it"),
        ("a.md", "long", "limit of 64 KB"),
    ]:
        with pytest.raises(ValueError, match=why):
            repository.quote(path, key)
    assert repository.sections("gone.md") == []


@pytest.mark.parametrize(
    ("key", "old", "new", "state"),
    [
        (LATE, "\n", "\r\n", "same"),
        (LATE, "monthly fee\non the", "monthly\nfee on  the", "same"),
        (LATE, "7.2", "9.4", "same"),
        (LATE, "Late `fees`", "Penalties", "same"),
        (LATE, "7 Billing", "7 Invoicing", "same"),
        (LATE, "100 lines", "200 lines", "same"),
        (LATE, "monthly", "weekly", "changed"),
        (LATE, "    charge()", "charge()", "changed"),
        (LATE, f"Late `fees`\n\n{FEES}", f"Penalties\n\n{FEES} Twice.", "changed"),
        ("tally/billing/limits", "At most 100 lines.", "Anything goes.", "changed"),
        ("tally/billing/limits", "### 7.1 Limits\n\nAt most 100 lines.", "", "gone"),
        ("tally/refunds/example~2", "## 8 Refunds\n", "## 8 Refunds\n### Example\nA voucher.\n", "same"),
        ("tally/refunds/example~2", "### Example\n\nA card payment goes back to the card.", "", "same"),
        ("tally/refunds/example~2", "### Example\n\nCash is returned at the desk.", "", "gone"),
    ],
)
def test_a_quote_notices_a_change_of_meaning_and_no_other(repo, key, old, new, state):
    quote = holding(repo, {"spec.md": SPEC}).quote("spec.md", key)
    later = holding(repo, {"spec.md": SPEC.replace(old, new)})
    status = later.status(quote)
    assert status.state == state
    assert status.current == (None if state == "gone" else later.quote("spec.md", status.current.key))


def test_a_quote_follows_its_file_until_it_is_deleted(repo):
    quote = holding(repo, {"spec.md": SPEC}).quote("spec.md", LATE)
    repo.git("mv", "spec.md", "billing.md")
    status = holding(repo, {"other.md": "More.\n"}).status(quote)
    assert (status.state, status.current.path) == ("same", "billing.md")
    repo.git("rm", "billing.md")
    assert holding(repo, {"other.md": "Less.\n"}).status(quote).state == "gone"
