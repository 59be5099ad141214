"""Takes the README's pictures, with the demos alone.

python -m tests.pictures
"""

import io
import shutil
import tempfile

from PIL import Image
from playwright.sync_api import sync_playwright

from genlab.common.folders import ROOT
from tests.browser.driving import click_word, go_to, press, settle, type_afresh
from tests.server import serving

FOLDER = ROOT / "docs" / "pictures"
FRAME_MS, LAST_FRAME_MS = 160, 1_800


def picture(page):
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def film_writing(page, frames, durations):
    """Add the frames of one live writing. The page's clock moves only between frames."""
    page.locator(".word.unwritten").first.wait_for(state="attached")
    while page.locator(".word.unwritten").count():
        frames.append(picture(page))
        durations.append(FRAME_MS)
        page.clock.run_for(FRAME_MS)
    frames.append(picture(page))
    durations.append(LAST_FRAME_MS)


def film_first_screen(page):
    frames, durations = [], []
    for steps_left in (0, 3):
        page.get_by_role("slider").focus()
        for _ in range(steps_left):
            page.keyboard.press("ArrowLeft")
            settle(page)
        page.get_by_role("button", name="Skip").click(force=True)
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
        press(page, "Replay")
        film_writing(page, frames, durations)
        page.clock.resume()
    palette = frames[-1].quantize(128)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = FOLDER / "first-screen.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


def save(page, name):
    settle(page)
    page.mouse.move(0, 0)
    page.wait_for_timeout(1_000)
    picture(page).quantize(256).save(FOLDER / f"{name}.png", optimize=True)


def take_stills(page):
    page.emulate_media(reduced_motion="reduce")
    go_to(page, "Vocabulary")
    press(page, "Keep only")
    save(page, "vocabulary")
    go_to(page, "Train")
    save(page, "train")
    go_to(page, "Generate")
    type_afresh(page, "It was raining at Longbourn, and Elizabeth")
    press(page, "Write$")
    settle(page)
    click_word(page, 2)
    save(page, "generate")
    go_to(page, "Compare")
    page.get_by_text("Bits per character", exact=True).click()
    save(page, "compare")


def main():
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as home,
        serving(home) as (url, _),
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.clock.install()
        page.goto(url)
        page.locator(".word.pickable").first.wait_for(state="attached")
        settle(page)
        film_first_screen(page)
        take_stills(page)


if __name__ == "__main__":
    main()
