"""The variables, secrets and files that an admin gives to a project's rooms."""
