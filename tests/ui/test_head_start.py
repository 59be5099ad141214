from genlab.runs.run import find_runs
from genlab.writing.writer import load_vocabulary
from tests.helpers import STORY, vocabulary_of

TALE = STORY[:6_000].encode()


def test_the_quick_button_takes_the_head_start(app, home):
    app.upload("tale.txt", TALE).press("Train on").open("train")
    assert "The English base knew 100% of" in app.train().says
    assert [run.info().start for run in find_runs(home)] == ["base"]
    assert "only at your book" in app.open("generate").says


def test_the_quick_button_trains_the_vocabulary_that_the_preview_had(app, home):
    app.upload("tale.txt", TALE).press("Train on")
    assert load_vocabulary(find_runs(home)[0]).entries == vocabulary_of(TALE.decode()).entries


def test_where_the_base_cannot_help_the_pages_say_why(app, home):
    app.upload("boot.txt", b"De boot was al weg toen wij bij de rivier kwamen. " * 40)
    assert app.widget("button", "Train on boot, with all its words (60 s)")
    assert "languages with a head start are" in app.open("train").says
    assert not app.at.radio, "a head start that cannot help is not offered"
    app.press("Train")
    assert [run.info().start for run in find_runs(home)] == ["scratch"]


def test_a_style_sets_the_settings_and_a_setting_of_ones_own_unsets_it(app):
    style = app.open("generate").widget("segmented_control", "Style")
    assert style.value == "natural"
    style.set_value("careful")
    assert app.settle().widget("slider", "Temperature").value < 0.8
    assert app.set("slider", "Temperature", 0.1).widget("segmented_control", "Style").value is None
