from genlab.runs.run import find_runs


def test_the_design_is_chosen_on_train_unless_a_head_start_sets_it(story, home):
    app = story.open("train").set("radio", "How should", "scratch")
    app.select("Positions", "none").select("Activation", "relu").select("Pointer", "off")
    app.set("number_input", "Heads", 2).press("Train").train()
    [model] = [run.info().config.model for run in find_runs(home)]
    assert (model.positions, model.activation, model.heads) == ("none", "relu", 2)
    assert not model.pointer

    assert app.select("Positions", "Auto").selected("Positions") == "Auto"
    assert "head start sets the model's size and design" in app.set("radio", "How", "base").says
    app.press("Train").train()
    [model] = [run.info().config.model for run in find_runs(home) if run.info().head_start]
    assert model.pointer
