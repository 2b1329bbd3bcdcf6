"""Calls over HTTP, with retries and paging. No proxy is used and no redirect is followed."""

from __future__ import annotations

import http.client
import ipaddress
import json
import re
import ssl
import time
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Dict, Iterator, SupportsFloat, SupportsIndex
from urllib.parse import urlsplit

from ._errors import FabscopeError

Message = Dict[str, Any]

# These change nothing, or may be repeated blindly.
_SAFE_TO_REPEAT = re.compile(r"UploadService/|/(Get|List|Query|Compare|Check|Explain|Plan)")
_PASSING_REASONS = ("UNREACHABLE", "DATABASE_UNAVAILABLE")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _plain_number(value: object) -> float:
    """For NumPy's numbers, which a frame gives."""
    if not isinstance(value, SupportsFloat):
        raise FabscopeError(f"a request cannot hold {value!r}")
    return value.__index__() if isinstance(value, SupportsIndex) else float(value)


def _error_of(response: http.client.HTTPResponse, body: bytes) -> FabscopeError:
    reason = response.getheader("Trailer-Fabscope-Reason", "")
    if reason:
        return FabscopeError(json.loads(body)["message"], reason.replace("ERROR_REASON_", ""))
    # A proxy answers so while the server behind it restarts.
    is_away = response.status in (502, 503, 504)
    return FabscopeError(
        f"the answer is HTTP {response.status}; check that the address is Fabscope's HTTP port",
        "UNREACHABLE" if is_away else "BAD_REQUEST",
    )


@dataclass
class Connection:
    url: str
    token: str = field(repr=False)
    ca_file: str | None
    allow_plaintext: bool
    timeout: float
    retries: int

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise FabscopeError("give the server's HTTP address, such as http://127.0.0.1:7411")
        if not re.fullmatch(r"\w*", self.token, re.ASCII):
            raise FabscopeError("a token has only letters, digits and _; copy it again")
        is_protected = parts.scheme == "https" or _is_loopback(parts.hostname)
        if self.token and not is_protected and not self.allow_plaintext:
            raise FabscopeError(
                "the token would cross the network in clear; use https, or allow_plaintext=True "
                "if a proxy or tunnel protects the way"
            )

    def call(self, method: str, request: Message) -> Message:
        try:
            body = json.dumps(request, allow_nan=False, default=_plain_number).encode()
        except ValueError as error:
            raise FabscopeError("every number in a request must be finite") from error
        for failures in range(self.retries):
            try:
                return self._post(method, body)
            except FabscopeError as error:
                may_pass = error.reason in _PASSING_REASONS and _SAFE_TO_REPEAT.search(method)
                if error.reason != "BUSY" and not may_pass:
                    raise
            time.sleep(min(0.25 * 2**failures, 10))
        return self._post(method, body)

    def pages(self, method: str, request: Message) -> Iterator[Message]:
        page_token = ""
        while True:
            page = self.call(method, {**request, "pageSize": 1000, "pageToken": page_token})
            yield page
            page_token = page["nextPageToken"]
            if not page_token:
                return

    def _open(self) -> http.client.HTTPConnection:
        parts = urlsplit(self.url)
        if parts.scheme == "http":
            return http.client.HTTPConnection(parts.netloc, timeout=self.timeout)
        context = ssl.create_default_context(cafile=self.ca_file)
        return http.client.HTTPSConnection(parts.netloc, timeout=self.timeout, context=context)

    def _post(self, method: str, body: bytes) -> Message:
        path = f"{urlsplit(self.url).path.rstrip('/')}/fabscope.v1.{method}"
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        try:
            opened = self._open()
        except (OSError, http.client.InvalidURL) as error:
            raise FabscopeError(f"check the address {self.url} and ca_file: {error}") from error
        with closing(opened) as connection:
            try:
                connection.request("POST", path, body, headers)
                response = connection.getresponse()
                answer = response.read()
            except ssl.SSLCertVerificationError as error:
                raise FabscopeError(f"{self.url} is not trusted: {error}; see ca_file") from error
            except (OSError, http.client.HTTPException) as error:
                raise FabscopeError(
                    f"{self.url} does not answer: {error!r}; check that it is the HTTP port of a "
                    "running server",
                    "UNREACHABLE",
                ) from error
        if response.status != http.HTTPStatus.OK:
            raise _error_of(response, answer)
        message: Message = json.loads(answer)
        return message
