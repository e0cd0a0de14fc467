"""Chromium, driven through its DevTools protocol, and a proxy whose link can be broken."""

import base64
import contextlib
import datetime
import itertools
import json
import os
import select
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.classroom.support import eventually

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"width": 390, "height": 844, "deviceScaleFactor": 2, "mobile": True}
LAPTOP = {"width": 1100, "height": 700, "deviceScaleFactor": 1, "mobile": False}
FLAGS = (
    "--headless", "--remote-debugging-pipe", "--disable-background-networking", "--no-first-run",
    "--disable-component-update", "--disable-quic", "--disable-sync", "--no-proxy-server",
    "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # A browser with no window would otherwise say that it has no mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,"
    "availablePointerTypes=4",
)  # fmt: skip
# Chromium reads commands from descriptor 3 and writes to 4.
ON_PIPES = "import os, sys; os.dup2(0, 3); os.dup2(0, 4); os.execv(sys.argv[1], sys.argv[1:])"


class Browser:
    def __init__(self, folder: Path) -> None:
        self.downloads = folder / "downloads"
        self._socket, theirs = socket.socketpair()
        flags = [*FLAGS, f"--user-data-dir={folder / 'profile'}"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium has no sandbox for root
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-SI", "-c", ON_PIPES, CHROMIUM, *flags], stdin=theirs,
                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            )  # fmt: skip
        self._numbers, self._unread = itertools.count(), b""
        self.errors: list[str] = []  # all that the console would show in red
        self.requests: list[str] = []

    def call(self, method: str, session: str | None = None, **parameters: Any) -> Any:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters}
        message |= {"sessionId": session} if session else {}
        self._socket.sendall(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != number:
            event, details = reply.get("method"), reply.get("params")
            if event == "Network.requestWillBeSent":
                self.requests.append(details["request"]["url"])
            elif event == "Runtime.exceptionThrown":
                self.errors.append(str(details["exceptionDetails"]))
            elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
                self.errors.append(details["entry"]["text"])
        return reply.get("result", {})

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            self._unread += (data := self._socket.recv(2**16))
            assert data, "Chromium has gone."
        text, _, self._unread = self._unread.partition(b"\0")
        return json.loads(text)

    def device(self) -> str:
        """A profile that shares nothing with the others."""
        context = self.call("Target.createBrowserContext")["browserContextId"]
        self.call(
            "Browser.setDownloadBehavior", behavior="allow", browserContextId=context,
            downloadPath=str(self.downloads),
        )  # fmt: skip
        return context

    def close(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._socket.close()


class Tab:
    def __init__(self, browser: Browser, url: str, metrics: dict[str, Any], device: str = ""):
        self.browser, self.device = browser, device or browser.device()
        self._touch = metrics["mobile"]
        opened = browser.call(
            "Target.createTarget", url="about:blank", browserContextId=self.device
        )
        self._target = opened["targetId"]
        attached = browser.call("Target.attachToTarget", targetId=self._target, flatten=True)
        self._session = attached["sessionId"]
        for domain in ("Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.call("Security.setIgnoreCertificateErrors", ignore=True)  # the proxy's is self-signed
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        if self._touch:
            self.call("Emulation.setTouchEmulationEnabled", enabled=True)
        self.call("Page.navigate", url=url)

    def call(self, method: str, **parameters: Any) -> Any:
        return self.browser.call(method, self._session, **parameters)

    def value(self, expression: str) -> Any:
        return (
            self.call("Runtime.evaluate", expression=expression, returnByValue=True)
            .get("result", {})
            .get("value")
        )

    @property
    def text(self) -> str:
        """All that is on show, the picture's characters included."""
        return self.value("document.body?.innerText") or ""

    def expect(self, *texts: str) -> None:
        eventually(
            lambda: all(text in self.text for text in texts),
            lambda: f"{texts}:\n{self.text}\n{self.browser.errors}",
        )

    def connected(self) -> None:
        ready = "document.querySelector('#class:not([hidden]) #banner[hidden]') !== null"
        eventually(lambda: self.value(ready), lambda: self.text)

    def _touch_at(self, point: dict[str, float]) -> None:
        if self._touch:
            self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        for kind in () if self._touch else ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def tap(self, label: str, *then: str) -> None:
        """A button by its label, or a field by its name."""
        find = f"""(() => {{
            const found = [...document.querySelectorAll("button, input")].find((each) =>
                each.offsetParent
                && [each.name, each.ariaLabel, each.innerText].includes({label!r}));
            found?.scrollIntoView({{ inline: "nearest", block: "nearest" }});
            const box = found?.getBoundingClientRect();
            return box && {{ x: box.x + box.width / 2, y: box.y + box.height / 2 }};
        }})()"""
        eventually(lambda: self.value(find), lambda: f"No {label!r} in:\n{self.text}")
        self._touch_at(self.value(find))
        self.expect(*then)

    def tap_picture(self, text: str) -> None:
        """Where the picture shows this text."""
        self.expect(text)
        self._touch_at(self.value(f"""(() => {{
            const row = [...document.getElementById("text").children]
                .find((each) => each.textContent.includes({text!r}));
            const range = new Range(), start = row.textContent.indexOf({text!r});
            range.setStart(row.firstChild, start);
            range.setEnd(row.firstChild, start + {len(text)});
            const box = range.getBoundingClientRect();
            return {{ x: box.x + box.width / 2, y: box.y + box.height / 2 }};
        }})()"""))  # fmt: skip

    def fill(self, name: str, text: str) -> None:
        """As a phone's keyboard does, with no key events."""
        self.tap(name)
        eventually(lambda: self.value("document.activeElement.name") == name)
        self.call("Input.insertText", text=text)

    def type(self, text: str, **more: Any) -> None:
        for key in text:
            name = {"\r": "Enter", "\t": "Tab", "\x1b": "Escape"}.get(key, key)
            code = {"windowsVirtualKeyCode": ord(key.upper()) if key.isalnum() or key <= " " else 0}
            typed = {} if more else {"text": key}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=name, **typed, **code, **more)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=name, **code)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        self.browser.call("Target.closeTarget", targetId=self._target)


def _tls_context(folder: Path) -> ssl.SSLContext:
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    start, end = datetime.datetime(2020, 1, 1), datetime.datetime(2100, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, start, end)
    pem, file = serialization.Encoding.PEM, folder / "proxy.pem"
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    file.write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


class HttpsProxy:
    """In front of a port on loopback. While `silent`, it passes nothing on and closes nothing."""

    def __init__(self, port: int, folder: Path) -> None:
        self._port, self._tls = port, _tls_context(folder)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self._listener.getsockname()[1]}/"
        self.silent, self._cuts = False, 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client: socket.socket) -> None:
        cuts = self._cuts
        with (
            contextlib.suppress(OSError),
            self._tls.wrap_socket(client, server_side=True) as outer,
            socket.create_connection(("127.0.0.1", self._port)) as inner,
        ):
            while cuts == self._cuts:
                for end in select.select([outer, inner], [], [], 0.05)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    if not self.silent:
                        (inner if end is outer else outer).sendall(data)

    def cut(self) -> None:
        """Close every connection that is open now."""
        self._cuts += 1

    def close(self) -> None:
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
