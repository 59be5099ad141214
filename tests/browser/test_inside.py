from playwright.sync_api import expect

from tests.browser.driving import fill, settle

SENTENCE = "It is a truth universally acknowledged, that a single man in possession of a good house"
# The pairs of words that are printed over each other. Upright labels have upright boxes.
OVERLAPS = """picture => {
  const words = [...picture.querySelectorAll("text, bdi, .guess span")].filter(w => w.textContent);
  const boxes = words.map(word => word.getBoundingClientRect());
  const overlap = (a, b) =>
    Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 &&
    Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  const pairs = words.flatMap((word, i) => words.slice(0, i)
    .filter((_, j) => overlap(boxes[i], boxes[j]))
    .map(other => `${word.textContent} | ${other.textContent}`));
  return words.length > 10 ? pairs : ["too few words to judge"];
}"""


def open_step(page, name):
    page.get_by_text(name, exact=True).click()
    settle(page)


def test_a_click_on_the_heat_map_works_that_cell_out(page):
    page.goto("/inside")
    open_step(page, "3 Attention")
    cells = (
        page.get_by_test_id("stVegaLiteChart").first.locator(".mark-rect").nth(1).locator("path")
    )
    cells.nth(1).click()  # the first row's second column, which the mask hides
    expect(page.get_by_text("at position 1, is one of them")).to_be_visible()


def test_no_text_is_printed_over_other_text_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto("/inside")
    fill(page, "A sentence", SENTENCE)
    open_step(page, "2 Embeddings")
    for name, picture in {
        "Map of words": ".word-map",
        "3 Attention": "[aria-label*='attention'] svg.marks",
        "4 Layers": ".guesses",
    }.items():
        open_step(page, name)
        assert page.locator(picture).first.evaluate(OVERLAPS) == []
