"""The page in Chromium: by touch on a phone, by keyboard, and behind an HTTPS proxy."""

from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tdtui.simulator.session import Session
from tests.classroom.browser import CHROMIUM, LAPTOP, PHONE, Browser, HttpsProxy, Tab
from tests.classroom.support import Class, eventually

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
CONTROL = 2  # DevTools' number for that modifier


@pytest.fixture(scope="module")
def browser(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Browser]:
    started = Browser(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


@pytest.fixture
def open_tab(browser: Browser) -> Iterator[Callable[..., Tab]]:
    tabs: list[Tab] = []
    browser.errors.clear()

    def start(*arguments) -> Tab:
        tabs.append(Tab(browser, *arguments))
        return tabs[-1]

    yield start
    for tab in tabs:
        tab.close()


def join(tab: Tab, name: str) -> Tab:
    """From the QR code's address."""
    tab.fill("name", name)
    tab.tap("Join", f"Watching as {name}")
    return tab


def steps_downloaded(browser: Browser) -> int:
    file = browser.downloads / "my-copy.tdrun"
    eventually(lambda: browser.call("Browser.getVersion") and file.exists() and file.stat().st_size)
    steps = Session.open(file).timelines[0].steps
    file.unlink()
    return steps


LESSON = """
title = "Edge"
world = "cliff"
[[scenes]]
title = "One"
text = "Two targets."
figure = "chain"
question = [
  { text = "The target?", answer = -12, mistakes = { "kept the action down" = -101 } },
  { text = "Which method?", choices = ["Sarsa", "Both"], answer = "Both" },
]
[[scenes]]
title = "Two"
text = "Your turn."
"""


def test_a_phone_needs_no_keys(open_class, open_tab, browser: Browser, tmp_path: Path) -> None:
    (tmp_path / "edge.toml").write_text(LESSON)
    room = open_class("--lesson", f"{tmp_path}/edge.toml", "--web-port", "0", stage=(100, 30))
    phone = join(open_tab(f"{room.url}#{room.code}", PHONE), "lin")
    phone.expect("Edge 1/")
    assert phone.value("document.documentElement.scrollWidth") == 390
    sizes = "[...document.querySelectorAll('button')].map((b) => b.offsetHeight).filter(Boolean)"
    assert min(phone.value(sizes)) >= 44

    room.stage.press("G", "0 of 1")
    phone.fill("answer", "101")
    assert phone.value("document.activeElement.inputMode") == "decimal"
    phone.tap("Change the sign")
    phone.tap("Send", "Sent: -101")
    room.stage.press("\r", "1 kept the action down")
    phone.expect("Not -101: you kept the action down")
    room.stage.press("\t")
    phone.tap("Both", "Sent: Both")
    room.stage.expect("1 of 1")
    room.stage.press("\r\r z")
    phone.expect("Close-up", "it moves")

    phone.tap("raise hand", "lower hand")
    room.stage.expect("1 hand")
    phone.tap("your own copy", "Your own copy")
    phone.tap("question")
    phone.fill("answer", "-12")
    phone.tap("Send", "Right: -12")
    phone.tap("close")
    phone.tap("next", "Edge 2/")
    phone.tap("more", "fewer")
    phone.tap("compare", "Compare with")
    phone.tap("cancel")
    eventually(lambda: "Compare with" not in phone.text)
    phone.tap("reset")
    phone.tap("step")
    phone.tap_picture("●")  # the agent's cell
    phone.expect("until it changes")
    phone.tap("download", "Downloaded")
    assert steps_downloaded(browser) == 1
    phone.tap("back to the stage", "Edge 1/")

    room.stage.press("q", "End the class")
    room.stage.press("y")
    room.stage.ended()
    phone.tap("Download your run", "The class has ended")
    assert steps_downloaded(browser) == 1
    assert not browser.errors
    assert all(url.startswith((room.url, "data:", "blob:")) for url in browser.requests[-12:])


def test_a_keyboard_reaches_everything(taught: Class, open_tab, browser: Browser) -> None:
    tab = open_tab(taught.url, LAPTOP)
    eventually(lambda: tab.value("document.activeElement.name") == "name")
    tab.type("<b>lin\twrong\r")
    tab.expect("That is not the class code")
    tab.type(f"{taught.code}\r")  # the name has stayed, and the wrong code is selected
    tab.expect("Watching as <b>lin", "Windy gridworld")

    tab.value("getSelection().selectAllChildren(document.getElementById('text').children[0])")
    assert tab.value("String(getSelection())").startswith(" Sarsa")
    tab.value("getSelection().selectAllChildren(document.getElementById('message'))")
    tab.value(
        "getSelection().getRangeAt(0).setEnd(document.getElementById('message').firstChild, 8)"
    )
    tab.type("c", modifiers=CONTROL, commands=["copy"])
    taught.stage.press("g", "0 of 1")
    tab.expect("What is the new")
    tab.value("document.activeElement.blur()")
    tab.type("v", modifiers=CONTROL, commands=["paste"])
    eventually(lambda: tab.value("document.activeElement.value") == "Watching")
    tab.type("\r")
    tab.expect("Type a number")
    tab.type("-0.5\r")
    tab.expect("Sent: -0.5")
    taught.stage.press("\r", "1 right")
    taught.stage.press("\x1b", "space step")

    tab.expect("Watching as")
    tab.type("c")
    tab.expect("Your own copy")
    tab.type(" q")
    tab.expect("Watching as")
    tab.type("q")
    tab.expect("You have left the class", "Your copy is parked")
    tab.type("\r")  # on Join again
    tab.connected()
    tab.expect("Watching as")
    tab.type("c")
    tab.expect("step 1 ")
    assert not browser.errors


def test_behind_a_proxy_a_copy_outlives_every_kind_of_break(room, open_tab, tmp_path: Path) -> None:
    proxy = HttpsProxy(urlsplit(room.url).port, tmp_path)
    phone = join(open_tab(f"{proxy.url}#{room.code}", PHONE), "lin")

    def steps_on_to(t: int) -> None:
        phone.connected()
        phone.expect("Your own copy")
        eventually(
            lambda: len(room.copies) == 1 and f"t {t - 1} " in phone.text, lambda: phone.text
        )
        phone.tap("step", f"t {t} ")

    phone.tap("your own copy")
    steps_on_to(1)

    proxy.silent = True
    phone.value("dispatchEvent(new Event('offline'))")  # so that it asks the server at once
    phone.expect("Connection lost. Reconnecting")
    proxy.silent = False
    proxy.cut()
    steps_on_to(2)

    phone.value("window.old = true; location.reload()")
    eventually(lambda: phone.value("!window.old"))
    steps_on_to(3)

    phone.call("Page.navigate", url=f"{proxy.url}style.css")
    phone.expect("--paper")
    phone.value("history.back()")
    steps_on_to(4)

    namesake = join(open_tab(f"{proxy.url}#{room.code}", PHONE), "lin")
    assert "your own copy" in namesake.text and "Personal code" not in namesake.text
    second_tab = open_tab(proxy.url, PHONE, phone.device)
    second_tab.tap("Continue as lin", "Your own copy", "t 4 ")
    phone.expect("joined again from somewhere else")
    proxy.close()
