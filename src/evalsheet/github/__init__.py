"""Keep one comment per report up to date on a GitHub pull request."""

import hashlib
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from evalsheet.errors import EvalsheetError
from evalsheet.github.client import Client, ForbiddenError, UnansweredError

MOST_CHARACTERS = 65_536
_MARKER = re.compile(r"<!-- evalsheet:[0-9a-f]+ -->")


def post_comment(summary: Path, *, key: str | None = None, pull_request: int | None = None) -> str:
    """Create or update the summary's comment, and say what was done.

    The summary's first line tells its comment from those of other reports, unless `key` does.
    """
    body = _body(summary, key)
    repository, number = _repository(), _event_number() if pull_request is None else pull_request
    if number < 1:
        raise EvalsheetError(f"{number} is no pull request's number. They start at 1.")
    thread = _Thread(Client.from_environment(), repository, number)
    try:
        return f"{thread.put(body)} the comment on pull request {number} of {repository}."
    except ForbiddenError as refusal:
        return _to_job_summary(body, refusal)


class _Thread:
    """A pull request's comments."""

    def __init__(self, client: Client, repository: str, number: int) -> None:
        self.client, self.issues = client, f"{client.root}/repos/{repository}/issues"
        self.comments = f"{self.issues}/{number}/comments"

    def put(self, body: str) -> str:
        try:
            return self._put(body)
        except UnansweredError:
            # The comment may have been created all the same, so look for it again.
            time.sleep(1)
            return self._put(body)

    def _put(self, body: str) -> str:
        if (own := self._find(_first_line(body))) is None:
            self.client.send("POST", self.comments, {"body": body})
            return "Created"
        self.client.send("PATCH", f"{self.issues}/comments/{own['id']}", {"body": body})
        return "Updated"

    def _find(self, marker: str) -> dict[str, Any] | None:
        listed = self.client.pages(f"{self.comments}?per_page=100")
        marked = [comment for comment in listed if _first_line(comment["body"]) == marker]
        # Anyone can write the marker. Editing their comment would let them edit the verdict.
        author = self._author() if marked else None
        return next((c for c in marked if c["user"] and c["user"]["login"] == author), None)

    def _author(self) -> str:
        # REST's /user refuses the tokens of workflows and apps. This query takes every kind.
        address = f"{self.client.root.removesuffix('/v3')}/graphql"
        match self.client.send("POST", address, {"query": "{ viewer { login } }"}).content:
            case {"data": {"viewer": {"login": str(login)}}}:
                return login
        raise EvalsheetError("GitHub did not say whose token this is. Run the job again.")


def _first_line(text: str) -> str:
    return text.partition("\n")[0].strip()


def _body(summary: Path, key: str | None) -> str:
    try:
        text = summary.read_text("utf-8-sig")
    except OSError as error:
        raise EvalsheetError(
            f"{summary}: {error.strerror}. Write it with `evalsheet report --format markdown`."
        ) from error
    except UnicodeError as error:
        raise EvalsheetError(f"{summary}: not UTF-8 text. Pass the report's summary.md.") from error
    is_marked = _MARKER.fullmatch(_first_line(text))
    if key:
        identity = hashlib.sha256(os.fsencode(key)).hexdigest()[:16]
        rest = text.partition("\n")[2] if is_marked else text
        text = f"<!-- evalsheet:{identity} -->\n{rest}"
    elif not is_marked:
        raise EvalsheetError(
            f"{summary}, line 1: no marker to find the comment by. Pass the summary.md that "
            "`evalsheet report --format markdown` writes, or name the comment with --key."
        )
    if len(text) > MOST_CHARACTERS:
        raise EvalsheetError(
            f"{summary}: {len(text):,} characters, and a comment holds {MOST_CHARACTERS:,}. "
            "Shorten it."
        )
    return text


def _repository() -> str:
    repository = os.environ.get("GITHUB_REPOSITORY", "")
    if not re.fullmatch(r"[\w-]+/[\w.-]+", repository, re.ASCII):
        raise EvalsheetError("Set GITHUB_REPOSITORY to the pull request's OWNER/NAME.")
    return repository


def _event_number() -> int:
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        return int(event["pull_request"]["number"])
    except (OSError, LookupError, TypeError, ValueError):
        raise EvalsheetError(
            "No pull request started this run, going by GITHUB_EVENT_PATH. Name one with "
            "--pull-request."
        ) from None


def _to_job_summary(body: str, refusal: ForbiddenError) -> str:
    remedy = "A fork's token is read-only. Any other needs the permission `pull-requests: write`."
    if not (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        raise EvalsheetError(f"{refusal} {remedy}") from None
    try:
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(f"\n{body}\n")
    except OSError as error:
        raise EvalsheetError(f"{refusal} The job summary failed too: {error.strerror}.") from None
    return f"Wrote the job summary, since the token may not comment. {remedy}"
