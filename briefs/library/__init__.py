"""The list of briefs, and what is done to whole briefs: copying, archiving, templates, import and export."""
