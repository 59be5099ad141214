import pytest

from genlab import GenlabError
from genlab.training.config import Budget, TrainOptions
from genlab.training.plan import check_context, plan_training


def shape(tokens, seconds=60, **options):
    budget = Budget(seconds=seconds, device="cpu")
    config = plan_training(TrainOptions(**options), budget, tokens, vocab_size=99)
    check_context(config, tokens)
    return config.model


def test_the_textbook_preset():
    book = shape(2_000, preset="textbook")
    assert (book.layers, book.heads, book.width, book.context) == (3, 4, 256, 128)


def test_a_persons_changes_win_over_the_preset():
    assert shape(400_000, preset="textbook", layers=1).layers == 1


def test_a_short_story_gets_a_smaller_context():
    assert shape(150).context < shape(4_000).context < shape(400_000).context


def test_only_a_long_run_on_a_long_text_gets_a_larger_model():
    assert shape(400_000, 300).parameters > shape(400_000, 60).parameters
    assert shape(30_000, 3_000).parameters == shape(30_000, 60).parameters


@pytest.mark.parametrize(("tokens", "changes"), [(99, {}), (200, {"context": 128})])
def test_too_short_a_text(tokens, changes):
    with pytest.raises(GenlabError, match="too short"):
        shape(tokens, **changes)


@pytest.mark.parametrize("budget", [{"seconds": 0}, {"seconds": float("nan")}, {"steps": 0}])
def test_impossible_budgets(budget):
    with pytest.raises(GenlabError):
        Budget(**budget)


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_a_gpu_gets_no_fewer_steps_than_the_cpu_has_time_for(device):
    def plan(tokens, device):
        return plan_training(TrainOptions(), Budget(device=device), tokens, vocab_size=6_000)

    assert plan(130_000, device) == plan(130_000, "cpu")  # Pride and Prejudice
    for tokens in (250_000, 400_000, 2_000_000):
        assert tokens / plan(tokens, device).batch_tokens >= 100
