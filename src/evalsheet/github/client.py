"""Requests to GitHub's API, which wait out rate limits and keep the token to one host."""

import json
import os
import re
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPException
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from evalsheet.about import VERSION
from evalsheet.errors import EvalsheetError
from evalsheet.wording import log_safe, shortened

TIMEOUT_SECONDS = 30
MOST_WAIT_SECONDS = 600
MOST_ATTEMPTS = 4
MOST_REDIRECTS = 5
_REDIRECTS = (301, 302, 307, 308)


class ForbiddenError(EvalsheetError):
    """The token lacks a permission."""


class UnansweredError(EvalsheetError):
    """The request failed in a way that does not say whether it took effect."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Message
    content: Any

    @property
    def message(self) -> str:
        return str(self.content.get("message", "")) if isinstance(self.content, dict) else ""


class _EveryStatus(urllib.request.HTTPErrorProcessor):
    """Leaves redirects to the caller: urllib would take the token along to any host."""

    def http_response(self, request: Any, response: Any) -> Any:
        return response

    https_response = http_response


@dataclass(frozen=True)
class Client:
    root: str
    token: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        # Checked here, since http.client would quote a malformed token in its complaint.
        if not re.fullmatch(r"[!-~]+", token):
            raise EvalsheetError(
                "Set GITHUB_TOKEN to a token, with nothing around it. In a workflow: "
                "`env: {GITHUB_TOKEN: '${{ github.token }}'}`."
            )
        root = os.environ.get("GITHUB_API_URL") or "https://api.github.com"
        if not root.startswith(("https://", "http://")):
            raise EvalsheetError("GITHUB_API_URL must start with https://.")
        return cls(root.rstrip("/"), token)

    def pages(self, address: str) -> Iterator[Any]:
        """The items of a list, across all its pages."""
        seen = set()
        while address not in seen:
            seen.add(address)
            reply = self.send("GET", address)
            if not isinstance(reply.content, list):
                raise EvalsheetError("The reply is no list of comments. Check GITHUB_API_URL.")
            yield from reply.content
            if link := re.search(r'<([^>]*)>;\s*rel="next"', reply.headers.get("Link", "")):
                address = urljoin(address, link[1])

    def send(self, method: str, address: str, content: Any = None) -> Reply:
        reply = self._follow(method, address, content)
        for attempt in range(MOST_ATTEMPTS - 1):
            wait = _rate_limit_wait(reply, attempt)
            if wait is None or wait > MOST_WAIT_SECONDS:
                break
            time.sleep(wait)
            reply = self._follow(method, address, content)
        if not 200 <= reply.status < 300:
            raise self._refusal(method, address, reply)
        return reply

    def _follow(self, method: str, address: str, content: Any) -> Reply:
        for _ in range(MOST_REDIRECTS):
            reply = self._request(method, address, content)
            if reply.status not in _REDIRECTS:
                break
            address = urljoin(address, reply.headers.get("Location", ""))
        return reply

    def _request(self, method: str, address: str, content: Any) -> Reply:
        if urlsplit(address)[:2] != urlsplit(self.root)[:2]:
            raise EvalsheetError(
                f"GitHub pointed to another host, {self._safe(urlsplit(address).netloc)}, which "
                "is not sent the token. Check GITHUB_API_URL."
            )
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "User-Agent": f"evalsheet/{VERSION}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        data = None if content is None else json.dumps(content).encode()
        request = urllib.request.Request(address, data, headers, method=method)
        try:
            opener = urllib.request.build_opener(_EveryStatus)
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return Reply(response.status, response.headers, _parsed(response.read()))
        except (OSError, HTTPException) as error:
            raise UnansweredError(
                f"No answer from {self.root}: {self._safe(str(error))}. Run the job again."
            ) from None

    def _refusal(self, method: str, address: str, reply: Reply) -> EvalsheetError:
        request = self._safe(f"{method} {urlsplit(address).path}")
        said = f"{reply.status} {self._safe(reply.message)}".rstrip(". ")
        answer = f"GitHub answered {request} with {said}."
        if _rate_limit_wait(reply, 0) is not None:
            return EvalsheetError(f"{answer} Run the job again once the rate limit has reset.")
        if reply.status == 403:
            return ForbiddenError(answer)
        if reply.status >= 500:
            return UnansweredError(f"{answer} Run the job again.")
        remedies = {
            401: " Check GITHUB_TOKEN.",
            404: " Check the pull request's number, and that the token can read the repository.",
        }
        return EvalsheetError(answer + remedies.get(reply.status, ""))

    def _safe(self, text: str) -> str:
        """A server's words, fit for a log."""
        return log_safe(shortened(" ".join(text.replace(self.token, "***").split()), 200))


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:  # a gateway's error page
        return None


def _rate_limit_wait(reply: Reply, attempt: int) -> float | None:
    """The seconds to wait, in GitHub's order of precedence. None if no limit was hit."""
    if reply.status not in (403, 429):
        return None
    after, reset = (reply.headers.get(name, "") for name in ("Retry-After", "X-RateLimit-Reset"))
    if after.isdecimal():
        return int(after)
    if reply.headers.get("X-RateLimit-Remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    if reply.status == 429 or "rate limit" in reply.message.lower():
        return 60 * 2**attempt
    return None
