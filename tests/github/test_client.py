from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from tests.support.github.routing import Refusal
from trident.github.client import Client
from trident.github.defusing import BREAK, defuse
from trident.github.errors import Rejected, Unavailable
from trident.github.models import Connection, Repository
from trident.github.posts import MAX_LENGTH, is_ours, key_of, post_once, signed
from trident.github.tokens import token_for
from trident.locks import locked
from trident.projects.models import Project
from trident.remotes.remote import RemoteError


def test_reading_again_costs_quota_only_for_what_changed_and_misses_no_new_page(by_app, github, shop):
    for number in range(100):
        shop.new_item(shop.owner, f"Issue {number}", "")
    assert len(list(by_app.pages("issues", direction="asc"))) == 100
    shop.new_item(shop.owner, "One more", "")
    github.calls.clear()

    other_process = Client(Repository.objects.get())
    assert len(list(other_process.pages("issues", direction="asc"))) == 101
    assert [(call.status, call.counted) for call in github.calls] == [(304, False), (200, True)]


def test_a_write_that_lands_and_then_fails_is_neither_replayed_nor_posted_again(by_app, github, shop):
    shop.new_item(shop.owner, "A bug", "")
    github.fail("POST", "/comments$", 502, after=True)
    with pytest.raises(Unavailable, match="Waiting for GitHub"):
        post_once(by_app, "issues/1/comments", "question", "Which version?")
    comment = post_once(by_app, "issues/1/comments", "question", "Which version?")
    assert [call.verb for call in github.calls if "comments" in call.path] == ["GET", "POST", "GET"]
    assert "Written by Trident" in comment["body"]
    assert Connection.objects.get().trouble == ""


@pytest.mark.parametrize(
    ("status", "headers", "seconds"),
    [(429, {"Retry-After": "300"}, 300), (403, {"Retry-After": "90"}, 90), (403, {}, 60)],
)
def test_after_a_secondary_limit_nothing_is_sent_until_its_time(by_token, github, status, headers, seconds):
    github.fail("GET", "", status, message="You have exceeded a secondary rate limit.", headers=headers)
    start = timezone.now()
    for client in (by_token, Client(Repository.objects.get())):
        with pytest.raises(Unavailable, match="rate limit") as raised:
            client.get("issues")
        assert start <= raised.value.until - timedelta(seconds=seconds) <= timezone.now()
    assert len(github.calls) == 1


def test_a_comment_that_was_submitted_too_quickly_waits_like_any_limit(by_token, github, shop):
    def too_quickly(call):
        raise Refusal(422, "Validation Failed", [{"code": "abuse", "message": "was submitted too quickly"}])

    shop.new_item(shop.owner, "A bug", "")
    github.before("POST", "/comments$", too_quickly)
    with pytest.raises(Unavailable, match="rate limit"):
        post_once(by_token, "issues/1/comments", "question", "Which version?")


def test_a_spent_limit_is_waited_out_until_its_reset(by_token, github):
    github.spend_limit(1800)
    with pytest.raises(Unavailable) as raised:
        by_token.get("issues")
    assert raised.value.until.timestamp() == github.spent_until


def test_a_token_is_replaced_before_it_expires_and_when_it_is_revoked(by_app, github):
    token = partial(token_for, by_app.repository, by_app.transport)
    first = token()
    assert token() == first
    Repository.objects.update(token_expires=timezone.now() + timedelta(minutes=10))
    assert token() != first
    github.expire_tokens()
    assert by_app.get("issues") == []
    github.expire_tokens()
    assert Project.objects.get().remote.survey()[0] == "main"


def test_git_reads_a_private_submodule_of_the_same_owner_but_cannot_write_to_it(by_app, github, repo):
    github.installations[0].repos.append(library := github.add_repo(repo, "owner/library"))
    transfer, url = Project.objects.get().remote.parts.transfer, f"{library.web_url}.git"
    assert repo.tip().encode() in transfer("ls-remote", url).stdout
    with pytest.raises(RemoteError, match="403"):
        transfer("push", url, f"{repo.tip()}:refs/heads/new")
    transfer("push", by_app.repository.git_url, f"{repo.tip()}:refs/heads/new")


def test_an_apps_token_reaches_only_its_own_repository(by_app, github, repo):
    github.installations[0].repos.append(github.add_repo(repo, "owner/other"))
    assert by_app.find("/repos/owner/other") is None


def test_a_refusal_names_the_permission_that_is_lacking(by_app, github):
    github.installations[0].permissions["issues"] = "read"
    github.expire_tokens()
    with pytest.raises(Rejected, match="lacks a permission on GitHub: issues=write"):
        by_app.write("POST", "issues", {"title": "A bug"})


def test_a_write_follows_a_renamed_repository(by_token, shop):
    shop.rename("store")
    by_token.write("POST", "git/refs", {"ref": "refs/heads/new", "sha": shop.heads()["main"]})
    assert "new" in shop.heads()
    assert Repository.objects.get().project.source.endswith("/owner/store.git")


def test_only_people_who_can_push_may_write(by_app, shop):
    assert [by_app.may_write(login) for login in ("owner", "teammate")] == [True, True]
    assert not any(map(by_app.may_write, ["outsider", "nobody", None, "owner/permission?x="]))
    shop.roles["teammate"] = "triage"
    assert not by_app.may_write("teammate")


def test_a_post_is_ours_only_with_our_mark_at_its_start_and_from_our_account(by_token, github, shop):
    repository, owner = by_token.repository, shop.owner.json
    body = signed(repository, "plan 2", "x" * 100_000)
    assert len(body) == MAX_LENGTH
    assert key_of(repository, {"user": owner, "body": body}) == "plan 2"
    for user, text in [
        (github.user("outsider").json, body),
        (None, body),
        (owner, f"> {body}\n\nI disagree."),
        (owner, body.replace("plan%202", "plan%203")),
        (owner, None),
    ]:
        assert not is_ours(repository, {"user": user, "body": text})


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ("Ask @octo-org/team", "@o"),
        ("Fixes #12", "#1"),
        ("closes other/repo#12", "#1"),
        ("Resolves gh-12", "-1"),
        ("Fixes https://github.com/a/b/issues/12", "/1"),
        ("&commat;someone &#64;someone", "&c"),
        ("<!-- trident plan 0 -->", "<!"),
        ("![](https://example.com/pixel)", "!["),
        ("Mend the total [Skip CI]", "[S"),
        ("[actions skip]", "[a"),
        ("skip-checks: true", "p-"),
        ("Done.\n/deploy production", "\n/d"),
    ],
)
def test_defused_text_reads_the_same_and_triggers_nothing(text, trigger):
    assert trigger not in defuse(text)
    assert defuse(text).replace(BREAK, "") == text


def test_while_github_is_slow_only_one_request_waits_for_it(by_token, github, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("trident.github.transport.SLOW_SECONDS", 0)
        by_token.get("issues")
    with locked(settings.TRIDENT_HOME.lock(f"github-connection-{by_token.repository.connection_id}")):
        with pytest.raises(Unavailable, match="slow to answer"):
            by_token.get("issues")
        assert len(github.calls) == 1
    by_token.get("issues")
    assert Connection.objects.get().trouble == ""


def test_a_post_never_holds_the_token_that_sends_it(by_app, shop):
    shop.new_item(shop.owner, "A bug", "")
    token = token_for(by_app.repository, by_app.transport)
    assert post_once(by_app, "issues/1/comments", "question", f"Is it {token}?")["body"].endswith("Is it ***?")
