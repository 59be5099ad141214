import io
import json
import re
import zipfile

from playwright.sync_api import expect

from genlab.common.folders import DATA
from genlab.music.midi import read_piece
from tests.browser.driving import (
    editor,
    fill,
    go_to,
    predicted,
    press,
    saved,
    settle,
    type_afresh,
    upload,
)
from tests.helpers import STORY


def test_from_a_novel_to_its_own_text(page, corpora):
    page.goto("/")
    expect(page.locator(".card .line-index").first).to_be_visible()
    upload(page, "austen.txt", (corpora / "en/pride-and-prejudice_1342-0.txt").read_bytes())
    page.get_by_text("What was read").click()
    expect(page.get_by_text("Left out Project Gutenberg")).to_be_visible()
    press(page, "Train on")
    expect(page.get_by_text("Before any training")).to_be_visible()
    expect(page.get_by_role("button", name="Generate text")).to_be_visible()
    expect(page.get_by_text("Steps of training")).to_be_in_viewport()
    page.get_by_text("Train a new model").click()
    press(page, "Train$")
    expect(page.get_by_text(re.compile(r"about \d+ s left"))).to_be_visible()

    go_to(page, "Vocabulary")
    page.reload()
    expect(page.get_by_text("6,337", exact=True).first).to_be_visible()
    go_to(page, "Train")
    expect(page.get_by_text(re.compile(r"about \d+ s left"))).to_be_visible()
    expect(page.get_by_text(re.compile(r"Counting fives: \d+"))).to_be_attached()
    press(page.get_by_test_id("stMain"), "Stop")
    press(page, "Generate text")
    expect(page.get_by_text("Unfinished")).to_be_visible()

    type_afresh(page, "Elizabeth said, \"I don't zorp")
    press(page, "Write$")
    going_in = page.get_by_role("listbox", name="Going in").locator(".line-token")
    expect(going_in).to_have_text(
        ["elizabeth", "said", ",", "“", "i", "don", re.compile("['’]"), "t", "<UNK>"]
    )
    expect(predicted(page).nth(49)).to_be_attached()
    expect(page.get_by_text("In the author's own held-out text")).to_be_visible()


def test_a_sweep_survives_a_reload_and_exports(page):
    page.goto("/")
    press(page, "Use the bundled story")
    expect(page.get_by_text("A preview")).to_be_visible()
    go_to(page, "Compare")
    press(page, "New experiment")
    fill(page, "Sizes, in words", "20, 300")
    page.get_by_text("From nothing").click()
    press(page, "More settings")
    fill(page, "Epochs", "2")
    page.keyboard.press("Escape")
    press(page, "Train them all")
    expect(page.get_by_role("button", name="Stop the sweep")).to_be_visible()
    page.reload()
    expect(page.locator(".texts h4")).to_have_text(["20 words", "300 words"])
    expect(page.get_by_role("button", name="Stop the sweep")).to_have_count(0)
    expect(page.locator(".word.unk").first).to_be_visible()
    settle(page)
    page.get_by_label("Prompt", exact=True).fill("The boat")  # and no Enter
    press(page, "Save")
    page.get_by_role("tab", name="Write it up").click()
    fill(page, "Your name", "Ada")
    page.get_by_label("Your conclusion").fill("More words help.")
    page.get_by_role("tab", name="Files").click()
    page.get_by_label("The web page's prompt").fill("The river")
    expect(page.locator(".word.prompt").first).to_have_text("The")
    settle(page)
    table = saved(page, "Table as CSV").decode()
    assert table.count("words") == 2
    assert ",steps,train_seconds," in table
    report = saved(page, "Report, with texts and scores").decode()
    for typed in ("<bdi>The boat</bdi>", ">Ada<", ">More words help.<"):
        assert typed in report
    page.set_content(saved(page, "Save as a web page").decode())
    expect(page.get_by_label("Prompt")).to_have_value("The river")
    expect(page.get_by_text("300 words", exact=True)).to_be_visible()


def test_a_model_leaves_as_a_web_page_a_folder_and_a_notebook(page):
    page.goto("/models")
    press(page, "Take it with you")
    expect(page.get_by_text("genlab.load(")).to_be_visible()
    assert "class GPT(" in json.dumps(json.loads(saved(page, "Save a notebook"))["cells"])
    folder = zipfile.ZipFile(io.BytesIO(saved(page, "Save for Hugging Face")))
    assert {"README.md", "config.json", "tokenizer.json"} < set(folder.namelist())
    expect(page.get_by_text("names included")).to_be_in_viewport()
    expect(page.get_by_label("The page's prompt")).to_have_value("")
    page.get_by_label("The page's prompt").fill("The river")
    settle(page)
    page.set_content(saved(page, "Save as a web page").decode())
    expect(page.get_by_label("Prompt")).to_have_value("The river")
    expect(page.locator("#writing[aria-busy=false]")).to_contain_text(re.compile(r"\w+ \w+"))


def test_one_token_stays_selected_through_the_steps_inside(page):
    page.goto("/inside")
    page.get_by_role("option").nth(1).click()
    for step in ("2 Embeddings", "3 Attention", "4 Layers", "5 Output", "6 Loss"):
        page.get_by_text(step).click()
        settle(page)
        expect(page.get_by_text("“looked”").first).to_be_visible()
        picture = page.locator(".guesses, [data-testid=stVegaLiteChart] :is(svg, canvas)")
        expect(picture.first).to_be_visible()


def test_markup_stays_text_and_hebrew_runs_right_to_left(page):
    name = "**b** :smile: $x$ <i>![p](p) www.x.invalid"
    page.goto("/")
    upload(page, f"{name}.txt", ("<img src=x onerror=alert(1)> $a$ :smile: " + STORY).encode())
    heading = page.get_by_role("heading", level=1).filter(has_text="smile")
    expect(heading).to_be_visible()
    assert heading.inner_text().replace("\u2060", "").strip() == name
    assert not heading.locator("a, img, strong, i, .katex").count()
    page.get_by_text("What was read").click()
    opening = page.get_by_test_id("stExpander").locator(".prose").first
    expect(opening).to_contain_text("<img src=x onerror=alert(1)> $a$ :smile:")

    press(page, "Use another book")
    page.get_by_role("tab", name="Paste").click()
    page.get_by_label("Your text").fill("שלום עולם, מה שלומך היום?")
    press(page, "Use this text")
    expect(page.locator(".prose").first).to_have_attribute("dir", "rtl")


def test_a_list_of_names_gets_new_names(page, corpora):
    page.goto("/")
    upload(page, "names.txt", (corpora / "forms/names.txt").read_bytes())
    page.get_by_text("What was read").click()
    expect(page.get_by_text("each line is an item").first).to_be_visible()
    go_to(page, "Train")
    fill(page, "Seconds, at most", "2")
    press(page, "Train$")
    expect(page.get_by_text("Your model of names")).to_be_visible()
    settle(page)
    press(page, "Generate text")
    expect(page.get_by_text(re.compile(r"New, not in the list: \d+ of"))).to_be_visible()
    assert re.fullmatch(r"([a-z]+\n)+", editor(page).input_value())


def test_training_a_translator(page):
    page.goto("/translate")
    expect(page.locator(".prose").last).to_contain_text("thé")
    page.get_by_role("tab", name="Train your own").click()
    upload(page, "mine.tsv", (DATA / "pairs.tsv").read_bytes())
    expect(page.get_by_text("mine.tsv: Read 410 pairs")).to_be_visible()
    fill(page, "Seconds, at most", "2")
    press(page, "Train$")
    press(page, "Translate with it")
    expect(page.get_by_role("combobox", name="Model")).to_have_value(re.compile("mine.tsv.* → "))
    expect(predicted(page).first).to_be_visible()


def test_training_a_composer(page):
    page.goto("/music")
    page.get_by_role("tab", name="Train your own").click()
    fill(page, "Seconds, at most", "2")
    press(page, "Train$")
    press(page, "Compose")
    expect(page.get_by_role("combobox", name="Model")).to_have_value("Model-written sample tunes")
    expect(predicted(page)).to_have_count(400)
    page.wait_for_function("document.querySelector('audio')?.duration > 1")
    assert read_piece("new.mid", saved(page, "Save as MIDI")).notes > 10
