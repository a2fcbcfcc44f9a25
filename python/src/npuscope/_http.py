"""Requests to the API. So that the token goes only where it was sent, they follow no redirect, and
reach this machine through no proxy."""

from __future__ import annotations

import http.client
import ipaddress
import json
import os
import socket
import ssl
import urllib.error
import urllib.parse
import urllib.request
from typing import Any, Mapping

SILENCE_SECONDS = 600  # Completing a large upload keeps a server quiet for a while.


class Error(Exception):
    """A refusal. `code` is the API's, or `unreachable`, `tls_failed` or `bad_reply`."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _is_this_machine(host: str) -> bool:
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        return False
    return all(address.is_loopback or address.is_unspecified for address in addresses)


def _credentials(token: str | None) -> dict[str, str]:
    token = (token or os.environ.get("NPUSCOPE_TOKEN") or "").strip()
    proxy = os.environ.get("NPUSCOPE_PROXY_AUTHORIZATION", "").strip()
    if not (token + proxy).isprintable():  # The library's own error would quote them.
        raise ValueError("a token must be one line")
    headers = {"Authorization": proxy} if proxy else {}
    if token:
        headers["Npuscope-Token"] = token
    return headers


def _query_text(value: object) -> object:
    return json.dumps(value) if value is None or isinstance(value, bool) else value


def quote(segment: str) -> str:
    return urllib.parse.quote(segment, safe="")


class Connection:
    def __init__(self, url: str, token: str | None, ca_file: str | None) -> None:
        parts = urllib.parse.urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the server's address must be such as https://host:8710")
        if parts.username or parts.query or parts.fragment:
            raise ValueError("the server's address takes no user name, query or fragment")
        self.url = url.rstrip("/")
        self._headers = _credentials(token)
        handlers: list[urllib.request.BaseHandler] = [_NoRedirects()]
        if parts.scheme == "https":
            trusted = ca_file or os.environ.get("CURL_CA_BUNDLE") or None
            context = ssl.create_default_context(cafile=trusted)
            handlers.append(urllib.request.HTTPSHandler(context=context))
        if urllib.request.getproxies() and _is_this_machine(parts.hostname):
            handlers.append(urllib.request.ProxyHandler({}))
        self._opener = urllib.request.build_opener(*handlers)

    def send(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: bytes | Mapping[str, object] | None = None,
    ) -> bytes:
        """`path` is below /api/v1. A list in `query` repeats its key."""
        pairs = [
            (key, _query_text(value))
            for key, values in (query or {}).items()
            for value in (values if isinstance(values, (list, tuple, set, range)) else [values])
        ]
        headers = dict(self._headers)
        if isinstance(body, bytes):
            headers["Content-Type"] = "application/octet-stream"
        elif body is not None:
            headers["Content-Type"] = "application/json"
            body = json.dumps(body).encode()
        search = urllib.parse.urlencode(pairs, errors="surrogateescape")
        url = f"{self.url}/api/v1{path}?{search}".rstrip("?")
        request = urllib.request.Request(url, body, headers, method=method)
        try:
            with self._opener.open(request, timeout=SILENCE_SECONDS) as reply:
                return bytes(reply.read())
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise self._explain(refusal) from None
        except (OSError, http.client.HTTPException) as failure:
            reason = getattr(failure, "reason", failure)
            code = "tls_failed" if isinstance(reason, ssl.CertificateError) else "unreachable"
            raise Error(code, f"cannot reach {self.url}: {reason}") from None

    def json(
        self,
        method: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: bytes | Mapping[str, object] | None = None,
    ) -> dict[str, Any]:
        content = self.send(method, path, query, body)
        try:
            return dict(_with_instants(json.loads(content)))
        except (ValueError, TypeError):
            raise Error("bad_reply", f"{self.url} does not answer as npuscope does") from None

    def _explain(self, refusal: urllib.error.HTTPError) -> Error:
        try:
            problem = json.load(refusal)
            return Error(problem["code"], problem["detail"])
        except (ValueError, KeyError, TypeError, OSError, http.client.HTTPException):
            code = "unreachable" if refusal.code in (502, 503, 504) else "bad_reply"
            return Error(code, f"{self.url} answered {refusal.code}, and not as npuscope does")


def _with_instants(value: Any, key: str = "") -> Any:
    """The API sends instants as text, which Python's integers do not need."""
    if isinstance(value, dict) and key not in ("labels", "args"):  # Their keys are the user's.
        return {name: _with_instants(member, name) for name, member in value.items()}
    if isinstance(value, list):
        return [_with_instants(item, key) for item in value]
    if key.endswith("_ns") and isinstance(value, str) and value.lstrip("-").isdecimal():
        return int(value)
    return value
