import json


def workflow(*commands, on="push", **job):
    """A file of GitHub Actions with one job. JSON is YAML too."""
    steps = [{"uses": "actions/checkout@v4"}, *({"run": command} for command in commands)]
    return {".github/workflows/ci.yml": json.dumps({"on": on, "jobs": {"test": {"steps": steps, **job}}})}
