"""What is particular to PostgreSQL. `scripts/test --all` also runs the rest of the suite on it."""

import psycopg
import pytest

from tests.pages.browsing import in_django
from tests.support import postgresql
from tests.support.instance import AUTO, BRIEF, Instance, eventually

pytestmark = pytest.mark.long
SHOW_ISOLATION = """
from django.db import connection, transaction
with transaction.atomic(), connection.cursor() as cursor:
    assert cursor.execute("SHOW transaction_isolation").fetchone() == (sys.argv[1],)
"""


def test_an_instance_moves_with_a_card_open_and_an_agent_at_work(tmp_path, origin):
    with Instance(tmp_path / "trident", on_postgresql=False) as trident:
        done = trident.run(origin, brief=BRIEF.replace("the work", "日本語 100% \\u0000"), **AUTO)
        done.merges()
        receipt = done.get("/receipt")
        in_order = {"z-first": "touch built", "a": "test -f built"}
        waiting = trident.run(origin, {"build": {"sh": "touch waited"}}, merge_gate="auto", checks=in_order)
        card = waiting.asks("plan")
        working = trident.run(origin, {"build": {"sh": "touch worked", "wait": "go"}}, **AUTO)
        working.waits_for("go")

        url = trident.env["DATABASE_URL"] = postgresql.server().new_database()
        assert "Stop Trident first" in trident.command("move").stderr
        trident.kill()
        assert "run `trident move`" in trident.command("serve").stderr
        assert "Moved" in trident.command("move", check=True).stdout
        assert "no SQLite database" in trident.command("move").stderr
        trident.env["DATABASE_URL"] = ""
        assert "runs on PostgreSQL" in trident.command("serve").stderr
        trident.env["DATABASE_URL"] = postgresql.server().new_database()
        assert "is empty. Is it the right one?" in trident.command("serve").stderr
        trident.env["DATABASE_URL"] = url
        trident.start()

        assert done.get("/receipt") == receipt
        assert waiting.decide("plan") == card
        trident.signal("go")
        waiting.merges()
        working.merges()
        assert len(working.attempts("build")) == 1
        assert {"waited", "worked"} <= set(origin.files())


def test_another_programs_database_is_left_alone(tmp_path):
    instance = Instance(tmp_path, on_postgresql=True)
    with psycopg.connect(instance.env["DATABASE_URL"]) as database:
        database.execute("CREATE TABLE shop_order (id int)")
    assert "another program's tables" in instance.command("serve").stderr
    assert instance.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("shop_order",)]


def test_a_transaction_sees_those_before_its_turn_whatever_the_databases_own_default(tmp_path):
    instance = Instance(tmp_path, on_postgresql=True)
    name = instance.env["DATABASE_URL"].rpartition("/")[2]
    postgresql.server().execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    in_django(instance, SHOW_ISOLATION, "read committed")


@pytest.mark.parametrize("url", ["mysql://me:hunter2@127.0.0.1/x", "postgresql://me:hunter2@127.0.0.1", "hunter2"])
def test_a_wrong_url_is_named_but_not_shown(tmp_path, url):
    said = Instance(tmp_path, {"DATABASE_URL": url}).command("serve").stderr
    assert said.startswith("trident: DATABASE_URL must read")
    assert "hunter2" not in said


def test_a_run_outlasts_a_crash_of_the_database(tmp_path, origin):
    with Instance(tmp_path / "trident", {"TRIDENT_WEB_PROCESSES": "2"}, on_postgresql=True) as trident:
        run = trident.run(origin, {"build": {"sh": "touch worked", "wait": "go"}}, **AUTO)
        run.waits_for("go")
        postgresql.server().crash()
        try:
            trident.signal("go")
            eventually(lambda: "started again" in trident.output)
        finally:
            postgresql.server().start()
        run.merges()
        assert len(run.attempts("build")) == 1
        assert trident.api.get("/projects/a%00b").status_code == 404
