"""Using the pages as a person does."""

import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.helpers import wait_for


class SlowLine:
    """A connection that can hold back the server's answers, so that a race has one outcome."""

    def __init__(self, page):
        self.page, self.held = page, None
        page.route_web_socket(re.compile("stream"), self._connect)

    @contextmanager
    def holding_answers(self):
        self.held = []
        yield
        held, self.held = self.held, None
        for message in held:
            self.socket.send(message)

    def wait_for(self, condition):
        """Messages pass only while Playwright is being called."""
        wait_for(lambda: self.page.wait_for_timeout(20) or condition())

    def _connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(self._answer)

    def _answer(self, message):
        if self.held is None:
            self.socket.send(message)
        else:
            self.held.append(message)


def settle(page):
    time.sleep(0.5)
    page.wait_for_selector("[data-test-script-state=notRunning]", state="attached")


def press(page, name):
    page.get_by_role("button", name=re.compile(f"(^| ){name}")).last.click()


def fill(page, label, text):
    page.get_by_label(label, exact=True).first.fill(text)
    page.keyboard.press("Enter")
    settle(page)


def go_to(page, name):
    page.get_by_test_id("stSidebarNav").get_by_text(name, exact=True).click()
    expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
    settle(page)


def upload(page, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("input[type=file]").first.set_input_files(file)


def saved(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.path().read_bytes()


def predicted(page):
    return page.get_by_role("listbox", name="Coming out").get_by_role("option")


def editor(page):
    return page.get_by_role("textbox", name="The text")


def type_afresh(page, text):
    """Replace the text on the Generate page, and wait until the model has read it."""
    editor(page).fill(text)
    expect(predicted(page)).to_have_count(0)
    settle(page)


# The middle of a word on the screen, or null if a redraw has replaced the word's element.
MIDDLE_OF_WORD = """(word) => {
  word.scrollIntoView({ block: "nearest" });
  const [box] = word.getClientRects();
  return box ? [box.x + box.width / 2, box.y + box.height / 2] : null;
}"""


def click_word(page, number):
    """Click where one of the model's words is. On Generate, the words lie beneath the text box."""
    word = page.locator(".word.pickable").nth(number)
    word.wait_for()
    page.mouse.click(*wait_for(lambda: word.evaluate(MIDDLE_OF_WORD)))
