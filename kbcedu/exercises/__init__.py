"""Self-checking exercises: `check` tests an answer, and `help_with` shows a hint and a solution."""

from typing import Any

from kbcedu.core.validation import check_choice
from kbcedu.exercises import balanced, basics, kbc, overlapping, preservation, scad, selection
from kbcedu.exercises.checking import Choice, Feedback, Formula

__all__ = ["EXERCISES", "check", "get_feedback", "help_with"]

EXERCISES: dict[str, Choice | Formula] = {
    name: exercise
    for module in (basics, scad, kbc, balanced, selection, overlapping, preservation)
    for name, exercise in module.EXERCISES.items()
}
DETAILS = "<details><summary>{}</summary>\n\n{}\n\n</details>\n\n"


def check(name: str, answer: Any) -> None:
    """Print what is right or wrong with an answer: a function, or the letter of a choice.

    >>> check("weights_shape", "b")
    Right. There is a weight for each of the K biclusters and each of the J conditions.
    """
    print(get_feedback(name, answer).message)


def get_feedback(name: str, answer: Any) -> Feedback:
    """The same as `check`, returned instead of printed."""
    return _get_exercise(name).check_answer(answer)


def help_with(name: str) -> None:
    """Show an exercise's hint and its solution in a notebook, each collapsed until clicked."""
    from IPython.display import Markdown, display

    exercise = _get_exercise(name)
    hint, solution = exercise.hint, exercise.format_solution()
    display(Markdown(DETAILS.format("Hint", hint) + DETAILS.format("Solution", solution)))


def _get_exercise(name: str) -> Choice | Formula:
    check_choice("name", name, EXERCISES)
    return EXERCISES[name]
