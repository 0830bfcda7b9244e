import re
from itertools import chain

import nbformat
import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import entropy, zscore
from sklearn.metrics import recall_score

from kbcedu.course.lessons import list_lessons
from kbcedu.equations import balanced, kbc, kbcgs, msr, scad
from kbcedu.exercises import EXERCISES, get_feedback, help_with
from kbcedu.exercises.checking import Choice, Formula, normalize_sum

FORMULAS = [name for name, exercise in EXERCISES.items() if isinstance(exercise, Formula)]


def get_tagged_sources(lesson, tag):
    return [c.source for c in nbformat.read(lesson, 4).cells if tag in c.metadata.get("tags", [])]


def get_submission(code):
    """The name and the answer that a cell's code gives to `check`."""
    calls = []
    exec(code, {"np": np, "check": lambda *arguments: calls.append(arguments)})
    [(name, answer)] = calls
    return name, answer


@pytest.mark.parametrize("lesson", list_lessons(), ids=lambda path: path.stem)
def test_each_exercise_starts_unanswered_and_has_its_help_below(lesson):
    exercises = get_tagged_sources(lesson, "exercise")
    assert 2 <= len(exercises) <= 4
    for exercise, help_cell in zip(exercises, get_tagged_sources(lesson, "solution"), strict=True):
        name, stub = get_submission(exercise)
        assert get_feedback(name, stub).message.startswith("Not answered yet")
        assert help_cell == f'help_with("{name}")'
        if name in FORMULAS:
            assert exercise.splitlines()[0] in EXERCISES[name].format_solution()


def test_every_exercise_is_set_once():
    names = [
        get_submission(code)[0]
        for lesson in list_lessons()
        for code in get_tagged_sources(lesson, "exercise")
    ]
    assert sorted(names) == sorted(EXERCISES)


@pytest.mark.parametrize("name", FORMULAS)
def test_the_solution_passes_when_pasted_into_a_lesson(name, monkeypatch):
    displayed, names = [], {"np": np}
    monkeypatch.setattr("IPython.display.display", displayed.append)
    help_with(name)
    hint, solution = re.findall(r"<details>(.*?)</details>", displayed[0].data, re.S)
    exec(re.search(r"```python\n(.*?)```", solution, re.S)[1], names)
    assert (
        "```" not in hint and get_feedback(name, names[EXERCISES[name].solution.__name__]).is_right
    )


@pytest.mark.parametrize("name", EXERCISES)
def test_each_known_mistake_gets_its_own_reply(name):
    exercise = EXERCISES[name]
    if isinstance(exercise, Choice):
        assert get_feedback(name, exercise.right.upper()).is_right
        wrong = {
            reply: letter for letter, reply in exercise.feedback.items() if letter != exercise.right
        }
    else:
        wrong = exercise.mistakes
    for reply, answer in wrong.items():
        assert get_feedback(name, answer) == (False, f"Not yet. {reply}")


@pytest.mark.parametrize("name", FORMULAS)
def test_the_cases_vary_every_argument_and_have_finite_answers(name):
    exercise = EXERCISES[name]
    cases = list(chain(*exercise.draw_cases()))
    assert all(np.isfinite(exercise.solution(*case)).all() for case in cases)
    for argument in zip(*cases, strict=True):
        assert len(set(map(repr, argument))) > 2
        assert np.ndim(argument[0]) == 0 or len(set(map(np.shape, argument))) > 1


def center_rows(E):
    return E - E.mean(axis=1, keepdims=True)


def compute_gene_cost(e, o, w):
    E, O, W = e[None], o[None], w[None]
    return kbc.gene_costs(E, O, W, kbc.gene_effects(E, O, W))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("membership_matrix", lambda labels, K: labels[:, None] == np.arange(K)),
        ("z_scores", lambda E: zscore(E, axis=1)),
        ("z_scores", lambda E: center_rows(E) / (E.std(axis=1, keepdims=True) + 1e-6)),
        ("z_scores", lambda E: center_rows(E) / np.sqrt(E.var(axis=1, keepdims=True) + 1e-6)),
        ("residues", msr.residues),
        ("scad_centers", scad.centers),
        ("scad_centers", lambda E, U, a: (U**a).T @ E / ((U**a).sum(0)[:, None] + 1e-6)),
        ("scad_memberships", scad.memberships),
        ("scad_memberships", lambda d, a: normalize_sum((d + 1e-6) ** (1 / (1 - a)))),
        ("gene_cost", compute_gene_cost),
        ("multiplier", lambda D, delta: delta - delta * logsumexp(-D / delta)),
        ("kbc_weights", kbc.condition_weights),
        ("kbc_weights", lambda D, delta: softmax(-D / delta, axis=1).tolist()),
        ("effective_conditions", lambda W: np.exp(entropy(W, axis=1))),
        ("effective_conditions", lambda W: np.exp(-(W * np.log(W + 1e-6)).sum(axis=1))),
        ("effective_conditions", lambda W: 1 / (W**W).prod(axis=1)),
        ("balanced_weights", balanced.condition_weights),
        ("balanced_costs", balanced.gene_costs),
        ("balanced_costs", lambda c, W, d: c + d * (W * np.log(W + 1e-6)).sum(axis=1)),
        ("label_cost", lambda n: n.sum() * entropy(n)),
        ("label_cost", lambda n: -n @ np.log(n / n.sum() + 1e-6)),
        ("confidence", lambda c, n, T: normalize_sum(n * np.exp(-c / T))),
        ("confidence", balanced.soft_memberships),
        ("kernel_distance", lambda x, v, sigma: kbcgs.kernel_distances(x, v, sigma=sigma)),
        ("balanced_accuracy", lambda y, p: recall_score(y, p, labels=[*{*y}], average="macro")),
        ("per_million", lambda counts: counts / (counts.sum(axis=0) + 1e-6) * 1e6),
    ],
)
def test_the_package_other_libraries_and_harmless_guards_pass(name, answer):
    is_right, message = get_feedback(name, answer)
    assert is_right, message
