"""Settings for a repository, proposed from its manifests, lock files and CI workflows. Nothing here runs them."""

from trident.detection.proposal import Proposal, propose

__all__ = ["Proposal", "propose"]
