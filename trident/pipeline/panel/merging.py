"""The panel's findings, with each problem once. No reviewer's words are lost, and the gravest account leads."""

from collections.abc import Sequence
from dataclasses import dataclass

from trident.agents.schemas import ReviewResult
from trident.pipeline.panel.likeness import likeness
from trident.pipeline.panel.places import Sighting


@dataclass(frozen=True)
class Opinion:
    """One reviewer's whole result. No two on a panel have the same `reviewer`."""

    reviewer: str
    vendor: str
    result: ReviewResult
    specialist: bool = False

    @property
    def findings(self) -> list[Sighting]:
        return [Sighting.of(each, self.reviewer, self.vendor) for each in self.result.findings]

    @property
    def objections(self) -> list[Sighting]:
        """Its rulings against the change."""
        return [
            Sighting(self.reviewer, self.vendor, "conformance", ruling.evidence, about=about)
            for about, ruling in self.result.rulings.items()
            if not ruling.met
        ]


@dataclass
class Merged:
    sightings: list[Sighting]

    @property
    def lead(self) -> Sighting:
        """Has the kind, file, line and text to show."""
        return max(self.sightings, key=lambda each: (each.blocks, bool(each.line)))

    @property
    def vendors(self) -> list[str]:
        return sorted({each.vendor for each in self.sightings})


def merged(sightings: Sequence[Sighting]) -> list[Merged]:
    groups: list[Merged] = []
    for sighting in dict.fromkeys(sightings):
        fit, best = max(((_fit(sighting, group), group) for group in groups), key=lambda x: x[0], default=(0, None))
        if fit and best:
            best.sightings.append(sighting)
        else:
            groups.append(Merged([sighting]))
    return sorted(groups, key=lambda group: not group.lead.blocks)


def _fit(sighting: Sighting, group: Merged) -> float:
    first = group.sightings[0]
    if sighting.about or first.about:
        return float(sighting.about == first.about)
    # A reviewer who reports two problems means two.
    if any(each.reviewer == sighting.reviewer for each in group.sightings):
        return 0
    if sighting.repeats and first.repeats:
        return 3.0 * (sighting.repeats == first.repeats)
    return max(likeness(sighting, each) for each in group.sightings)
