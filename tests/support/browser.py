"""Headless Chromium, driven through its DevTools protocol on a pipe.

Clicks and keys are real input events, so a test fails for what a person could not reach.
"""

from __future__ import annotations

import atexit
import base64
import contextlib
import functools
import itertools
import json
import os
import re
import select
import shutil
import subprocess

from . import children, program

_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
# Chromium reads commands from descriptor 3, and answers on 4.
_ON_THE_PIPE = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
_DATA = re.compile(r'(?<=id="data">).*?(?=</script>)', re.S)
_KEYS = {
    "Enter": {"windowsVirtualKeyCode": 13, "text": "\r"},
    "Tab": {"windowsVirtualKeyCode": 9},
    "ArrowDown": {"windowsVirtualKeyCode": 40},
}

# What the expressions of tests may use.
_HELPERS = """
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (selector, root = document) => root.querySelector(selector);
const text = (element) => element.innerText.replace(/\\s+/g, " ").trim();
const texts = (selector, root) => all(selector, root).map(text);
const section = (title) => all("section").find((each) => text(one("h2", each)).startsWith(title));
const cells = (title, heading) => all(`td[data-title="${heading}"]`, section(title));
const column = (title, heading) => cells(title, heading).map(text);
const control = (label, root) => all("button, summary", root).find((c) => text(c).includes(label));
const boxIn = (selector) => one(`${selector} input`);
const focused = () => document.activeElement;
const sides = (selector) => all("#picture .panels > div").map((side) => all(selector, side));
const marks = (state) => sides(`.pod.${state}`).map((found) => found.length);
const zoneCounts = () => sides(".zone-name span").map((found) => found.map(text));
"""


class Browser:
    """One tab. Any error in a page's script fails the call during which it is thrown."""

    def __init__(self):
        binary = shutil.which("chromium") or shutil.which("chromium-browser")
        if not binary:
            raise RuntimeError("chromium is missing: put it on PATH")
        folder = program.new_folder()
        flags = [*_FLAGS, f"--user-data-dir={folder / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        self._log = folder / "log"
        with self._log.open("wb") as log:
            self._process = children.spawn(
                ["sh", "-c", _ON_THE_PIPE, "sh", binary, *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                env=program.environment(),
            )
        self._ids, self._unread, self._session = itertools.count(1), b"", {}
        tab = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **tab)
        self._call("Runtime.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

    @staticmethod
    @functools.cache
    def shared() -> Browser:
        """The one browser of this process."""
        browser = Browser()
        atexit.register(browser.close)
        return browser

    def close(self) -> None:
        self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(30)
        children.end(self._process)

    def _receive(self) -> dict:
        while b"\0" not in self._unread:
            pipe = self._process.stdout
            more = pipe.read(1 << 20) if select.select([pipe], [], [], 180)[0] else b""
            if not more:
                raise AssertionError(f"Chromium does not answer\n{self._log.read_text()[-4000:]}")
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def _call(self, method: str, **params) -> dict:
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != request["id"]:
            if message.get("method") == "Runtime.exceptionThrown":
                raise AssertionError(f"the page threw {message['params']['exceptionDetails']}")
        if "error" in message or "exceptionDetails" in message["result"]:
            raise AssertionError(f"{method} failed: {message}")
        return message["result"]

    def open(self, html: str, width: int = 1280, height: int = 800) -> None:
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **screen)
        address = program.write("page.html", html).as_uri()
        self._call("Page.navigate", url=address)
        loaded = f"location.href === {json.dumps(address)} && document.readyState === 'complete'"
        children.eventually(lambda: self.ask(loaded), "the page to load")

    def ask(self, expression: str):
        """The value of JavaScript, which may use the helpers above."""
        script = f"(() => {{ {_HELPERS} return ({expression}); }})()"
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer["result"].get("value")

    def click(self, element: str) -> None:
        """`element` is JavaScript that finds one."""
        x, y = self.ask(f"""((element) => {{
            element.scrollIntoView({{ block: "center" }});
            const [box] = element.getClientRects();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})({element})""")
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        for kind in ("keyDown", "keyUp"):
            self._call("Input.dispatchKeyEvent", type=kind, key=key, **_KEYS[key])

    def enter(self, element: str, words: str) -> None:
        """Types over what a box holds, and presses Enter."""
        self.ask(f"((box) => (box.focus(), box.select()))({element})")
        self._call("Input.insertText", text=words)
        self.press("Enter")

    def paste(self) -> str:
        """What is on the clipboard."""
        self.ask("document.body.appendChild(document.createElement('textarea')).focus()")
        self._call("Input.dispatchKeyEvent", type="keyDown", commands=["paste"])
        return self.ask("document.activeElement.value")

    def screenshot(self) -> bytes:
        """The window, as a PNG."""
        return base64.b64decode(self._call("Page.captureScreenshot")["data"])


def report_in(html: str) -> dict:
    return json.loads(_DATA.search(html)[0])


def edited(html: str, edit) -> str:
    """The page, after `edit` has changed the report in it."""
    data = report_in(html)
    edit(data)
    return _DATA.sub(lambda _: json.dumps(data).replace("<", "\\u003c"), html, count=1)


class PageTest(program.TestCase):
    def setUp(self):
        super().setUp()
        self.page = Browser.shared()

    def open(self, parts, *args, policy=None, edit=None, width: int = 1280) -> None:
        """Opens the page that respread makes of these objects."""
        flags = ["--snapshot", program.snapshot(parts), *program.policy_flags(policy)]
        html = program.run(*args, *flags, "-o", "html").out
        self.page.open(edited(html, edit) if edit else html, width)

    def expect(self, expression: str, value) -> None:
        self.assertEqual(self.page.ask(expression), value, expression)
