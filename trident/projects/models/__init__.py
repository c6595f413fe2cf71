from trident.projects.models.agent import Agent, valid_name
from trident.projects.models.project import Member, Project, Role

__all__ = ["Agent", "Member", "Project", "Role", "valid_name"]
