"""A project's debt list: the notes that reviewers left on merged code, and the briefs that take them up."""
