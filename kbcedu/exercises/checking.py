"""The two kinds of exercise, and how an answer to each is checked."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.feedback import describe_failure, diagnose_failure
from kbcedu.exercises.random_inputs import InputGenerator
from kbcedu.exercises.trials import DRAW_COUNT, Case, Function, run_trial

type Cases = Iterator[Case]


class Feedback(NamedTuple):
    is_right: bool
    message: str


NOT_STARTED = Feedback(False, "Not answered yet: replace the ... and run this cell again.")


def reject_answer(reason: str) -> Feedback:
    return Feedback(False, f"Not yet. {reason}")


@dataclass
class Choice:
    """A prediction. `feedback` explains every letter, the `right` one too. `hint` is Markdown."""

    right: str
    feedback: dict[str, str]
    hint: str

    def format_solution(self) -> str:
        return f"**{self.right}.** {self.feedback[self.right]}"

    def check_answer(self, answer: Any) -> Feedback:
        if answer is ...:
            return NOT_STARTED
        letter = str(answer).strip(" ().").lower()
        if letter == self.right:
            return Feedback(True, f"Right. {self.feedback[letter]}")
        letters = ", ".join(f'"{letter}"' for letter in self.feedback)
        return reject_answer(self.feedback.get(letter, f"Answer with one of {letters}, in quotes."))


@dataclass
class Formula:
    """A function to write. It must agree with `solution`, whose source `help_with` shows.

    `cases(rng)` yields one tuple of random arguments for each kind of case: the ordinary kind, and
    then the edge cases. `mistakes` maps a diagnosis to a function that makes that mistake. `hint`
    and `explanation` are Markdown.
    """

    solution: Function
    cases: Callable[[InputGenerator], Cases]
    mistakes: Mapping[str, Function]
    hint: str
    explanation: str

    def format_solution(self) -> str:
        # Without annotations it reads like the lesson's own stub, and runs when pasted there.
        inputs = ", ".join(inspect.signature(self.solution).parameters)
        code = re.sub(r"(?s)\(.*?:\n", f"({inputs}):\n", inspect.getsource(self.solution), count=1)
        return f"{self.explanation}\n\n```python\n{code}```"

    def draw_cases(self, seed: int = 0) -> list[tuple[Case, ...]]:
        """`DRAW_COUNT` draws of each kind of case, grouped by kind."""
        rng = InputGenerator(np.random.PCG64(seed))
        return list(zip(*(list(self.cases(rng)) for _ in range(DRAW_COUNT)), strict=True))

    def check_answer(self, answer: Any) -> Feedback:
        if not callable(answer):
            return reject_answer("Pass the function itself: its name, without brackets after it.")
        trials = []
        for cases in self.draw_cases():
            trials += [run_trial(answer, case, self.solution(*case)) for case in cases]
            if any(trial.actual is ... for trial in trials):
                return NOT_STARTED
            if any(trial.has_modified_input for trial in trials):
                return reject_answer("It changed its input. Use a copy: `a = a - b`, not `a -= b`.")
            if failure := next((trial for trial in trials if not trial.is_right), None):
                names = list(inspect.signature(self.solution).parameters)
                diagnosis = diagnose_failure(answer, trials, failure, self.mistakes)
                return reject_answer(diagnosis or describe_failure(failure, names))
        return Feedback(True, "Right. Your function gives the expected result on every test.")


def normalize_sum(values: Array, axis: int = 1) -> Array:
    """The values, scaled to sum to 1 along `axis`."""
    return values / values.sum(axis=axis, keepdims=True)
