"""Maven projects."""

from trident.detection.files import Files
from trident.detection.finding import Finding
from trident.detection.surroundings import adopt_first
from trident.detection.workflows import Job

# From 3.9, Maven overlooks Java's proxy settings without this, and a room has no other network.
OPTIONS = "-B -ntp -Daether.connector.http.useSystemProperties=true"


def find(files: Files, jobs: list[Job]) -> Finding | None:
    if "<project" not in files.text("pom.xml"):
        return None
    maven = f"{'sh mvnw' if 'mvnw' in files else 'mvn'} {OPTIONS}"
    found = Finding("Maven", [f"{maven} test-compile"])
    found.cite("setup", "pom.xml", files.first("mvnw"))
    adopt_first(found, jobs, r"(\./)?mvnw? ")
    found.check("tests", f"{maven} test", "pom.xml")
    # In a build of several modules, all but one lack the test.
    lenient = " -Dsurefire.failIfNoSpecifiedTests=false" if "<module>" in files.text("pom.xml") else ""
    found.test_one = f"{maven} test{lenient} -Dtest={{test}}"
    found.cite("test_one", "pom.xml")
    return found
