import json
import os
import time
import traceback

import pytest

from evalsheet import EvalsheetError
from evalsheet.github import post_comment
from tests.github.server import HANG_UP, TOKEN, WORKFLOW, serving

MARKER = "<!-- evalsheet:0123abcd -->"
BODY = f"{MARKER}\n## Passed ✓\n"


@pytest.fixture(autouse=True)
def github(monkeypatch, write):
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GH_"))]:
        monkeypatch.delenv(name)
    event = write("event.json", json.dumps({"pull_request": {"number": 7}}))
    with serving() as server:
        for name, value in (server.environment() | {"GITHUB_EVENT_PATH": str(event)}).items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


@pytest.fixture
def summary(write):
    return write("summary.md", BODY)


def bodies(github):
    return [comment["body"] for comment in github.comments]


def refusal(summary, **options):
    with pytest.raises(EvalsheetError) as caught:
        post_comment(summary, **options)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_a_second_run_updates_the_first_runs_comment(github, summary):
    assert post_comment(summary) == "Created the comment on pull request 7 of acme/models."
    summary.write_text(f"{MARKER}\n## Failed\n")
    assert post_comment(summary).startswith("Updated")
    assert bodies(github) == [f"{MARKER}\n## Failed\n"]


def test_each_report_and_each_key_has_its_own_comment(github, summary, write):
    other = write("other.md", "<!-- evalsheet:ffff -->\nAnother report\n")
    for _ in range(2):
        post_comment(summary)
        post_comment(other)
        post_comment(summary, key="gpu --> <b>")
    assert len(github.comments) == 3
    post_comment(other, key="gpu --> <b>")
    marker, rest = bodies(github)[2].split("\n", 1)
    assert rest == "Another report\n"
    assert "gpu" not in marker


@pytest.mark.parametrize("position", [0, 99, 100, 249])
def test_the_comment_is_found_on_any_page(github, summary, position):
    for index in range(250):
        github.add(f"{MARKER}\r\nOld" if index == position else "Looks good")
    post_comment(summary)
    assert len(github.comments) == 250
    assert bodies(github)[position] == BODY


@pytest.mark.parametrize("login", [WORKFLOW, "an-app[bot]", "a-user"])
def test_only_the_tokens_own_comment_is_edited(github, summary, login):
    github.login = login
    for author in sorted({WORKFLOW, "an-app[bot]", "a-user"} - {login}):
        github.add(f"{MARKER}\nForged", author)
    github.add(f"{MARKER}\nFrom a deleted account", None)
    github.add(f"> {MARKER}\n> Quoted", login)
    before = bodies(github)
    post_comment(summary)
    post_comment(summary)
    assert bodies(github) == [*before, BODY]


def test_an_enterprise_server_has_its_api_under_a_path(github, summary, monkeypatch):
    github.prefix = "/api/v3"
    monkeypatch.setenv("GITHUB_API_URL", f"{github.address}/api/v3/")
    github.add(f"{MARKER}\nOld")
    post_comment(summary)
    assert bodies(github) == [BODY]


def test_rate_limits_are_waited_out_as_the_reply_asks(github, summary, waits, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000)
    spent = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1030"}
    secondary = 403, {}, {"message": "You have exceeded a secondary rate limit."}
    github.instead["GET"] = [(429, spent | {"Retry-After": "7"}, {}), (403, spent, {})]
    github.instead["POST"] = [secondary, secondary]
    post_comment(summary)
    assert waits == [7, 31, 60, 120]
    assert bodies(github) == [BODY]


@pytest.mark.parametrize(("after", "expected"), [("5", [5, 5, 5]), ("3600", [])])
def test_a_lasting_rate_limit_is_an_error(
    github, summary, waits, write, monkeypatch, after, expected
):
    page = write("job.md", "")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(page))
    github.instead["GET"] = [(403, {"Retry-After": after}, {})] * 9
    assert "rate limit" in refusal(summary)
    assert (waits, page.read_text()) == (expected, "")


def test_a_read_only_token_falls_back_to_the_job_summary(github, summary, write, monkeypatch):
    github.can_write = False
    assert "pull-requests: write" in refusal(summary)
    page = write("job.md", "Earlier text")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(page))
    assert post_comment(summary).startswith("Wrote the job summary")
    assert page.read_text("utf-8") == f"Earlier text\n{BODY}\n"
    assert not github.comments


@pytest.mark.parametrize("reply", [HANG_UP, (502, {}, b"<html>Bad gateway</html>")])
@pytest.mark.parametrize("when", ["instead", "after"])
def test_an_unanswered_post_leaves_one_comment(github, summary, when, reply):
    getattr(github, when)["POST"] = [reply]
    post_comment(summary)
    assert bodies(github) == [BODY]


def test_a_server_that_stays_down_is_an_error(github, summary):
    github.instead["GET"] = [HANG_UP] * 9
    assert "No answer" in refusal(summary)


def test_a_renamed_repository_is_followed(github, summary):
    moved = {"Location": f"{github.address}/repositories/1/issues/7/comments"}
    github.instead = {"GET": [(301, moved, {})], "POST": [(307, moved, {})]}
    post_comment(summary)
    assert bodies(github) == [BODY]


def test_endless_redirects_end(github, summary):
    github.instead["GET"] = [(302, {"Location": "/again"}, {})] * 50
    assert "302" in refusal(summary)
    assert len(github.requests) < 10


@pytest.mark.parametrize("way", ["GET", "POST", "link"])
def test_another_host_is_never_contacted(github, summary, way):
    with serving() as other:
        if way == "link":
            github.link_root = other.address
            for _ in range(101):
                github.add("Looks good")
        else:
            github.instead[way] = [(307, {"Location": f"{other.address}/{TOKEN}"}, {})]
        assert "another host" in refusal(summary)
        assert other.requests == []


def test_a_servers_words_neither_show_the_token_nor_command_the_runner(github, summary):
    github.instead["GET"] = [(400, {}, {"message": f"Bearer {TOKEN}\n::error::x ##[group]y"})]
    message = refusal(summary)
    assert "Bearer ***" in message
    assert "\n" not in message
    assert "##[" not in message


@pytest.mark.parametrize(
    ("name", "value", "remedy"),
    [
        ("GITHUB_TOKEN", "", "Set GITHUB_TOKEN"),
        ("GITHUB_TOKEN", f"{TOKEN}\nsecond line", "Set GITHUB_TOKEN"),
        ("GITHUB_TOKEN", "expired", "401 Bad credentials. Check GITHUB_TOKEN"),
        ("GITHUB_REPOSITORY", "models", "OWNER/NAME"),
        ("GITHUB_REPOSITORY", "acme/other", "404 Not Found"),
        ("GITHUB_EVENT_PATH", "", "--pull-request"),
    ],
)
def test_a_wrong_environment_is_named(summary, monkeypatch, name, value, remedy):
    monkeypatch.setenv(name, value)
    assert remedy in refusal(summary)


def test_outside_a_pull_request_the_number_must_be_given(github, summary, write):
    write("event.json", '{"ref": "refs/heads/main"}')
    assert "--pull-request" in refusal(summary)
    assert "start at 1" in refusal(summary, pull_request=0)
    post_comment(summary, pull_request=7)
    assert bodies(github) == [BODY]


@pytest.mark.parametrize(
    ("content", "remedy"),
    [("No marker", "--key"), (b"\xff\xfe", "UTF-8"), (BODY + "x" * 65_536, "65,536")],
    ids=["unmarked", "binary", "long"],
)
def test_a_file_that_is_no_summary_is_not_sent(github, write, content, remedy):
    assert remedy in refusal(write("summary.md", content))
    assert github.requests == []
