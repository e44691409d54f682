"""A loopback server that answers as GitHub's API is documented to, for one pull request."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "made-up-token-0123456789"
WORKFLOW = "github-actions[bot]"
HANG_UP = (0, {}, None)


class GitHub(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.requests = [], []
        self.login, self.can_write, self.prefix = WORKFLOW, True, ""
        self.link_root = self.address
        # By method: replies to give in place of the usual ones, and after doing the usual work.
        self.instead, self.after = {}, {}

    def add(self, body, login=WORKFLOW):
        user = {"login": login} if login else None
        self.comments.append({"id": 1000 + len(self.comments), "body": body, "user": user})
        return self.comments[-1]

    def environment(self):
        return {
            "GITHUB_API_URL": self.address + self.prefix,
            "GITHUB_REPOSITORY": "acme/models",
            "GITHUB_TOKEN": TOKEN,
            "no_proxy": "*",
        }

    def answer(self, method, target, headers, content):
        path, query = urlsplit(target)[2:4]
        if "User-Agent" not in headers:
            return 403, {}, {"message": "Request forbidden by administrative rules."}
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"message": "Bad credentials"}
        if (method, path) == ("POST", self.prefix.removesuffix("/v3") + "/graphql"):
            return 200, {}, {"data": {"viewer": {"login": self.login}}}
        issues = f"{self.prefix}/(?:repos/acme/models|repositories/1)/issues"
        if not (route := re.fullmatch(rf"{issues}/(?:7/comments|comments/(\d+))", path)):
            return 404, {}, {"message": "Not Found"}
        if method == "GET":
            return self.page({key: int(value) for key, (value,) in parse_qs(query).items()})
        if not self.can_write:
            return 403, {}, {"message": "Resource not accessible by integration"}
        if len(content["body"]) > 65_536:
            return 422, {}, {"message": "Validation Failed"}
        if method == "POST":
            return 201, {}, self.add(content["body"], self.login)
        comment = self.comments[int(route[1]) - 1000]
        comment["body"] = content["body"]
        return 200, {}, comment

    def page(self, query):
        size, page = min(query.get("per_page", 30), 100), query.get("page", 1)
        address = f"{self.link_root}{self.prefix}/repositories/1/issues/7/comments?per_page={size}"
        links = [f'<{address}&page={page - 1}>; rel="prev"'] if page > 1 else []
        if page * size < len(self.comments):
            links.append(f'<{address}&page={page + 1}>; rel="next"')
        headers = {"Link": ", ".join(links)} if links else {}
        return 200, headers, self.comments[(page - 1) * size : page * size]


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        server, method = self.server, self.command
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append((method, self.path))
        if server.instead.get(method):
            reply = server.instead[method].pop(0)
        else:
            reply = server.answer(method, self.path, self.headers, json.loads(body or "null"))
            reply = server.after[method].pop(0) if server.after.get(method) else reply
        if reply is HANG_UP:
            return
        status, headers, content = reply
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    do_GET = do_POST = do_PATCH = respond  # noqa: N815 (http.server's names)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with GitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
