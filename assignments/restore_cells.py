"""Undo what an editor or a student did to the structure of a submitted notebook.

Without this step nbgrader stops the whole batch at one cell with a wrong `schema_version`,
scores a deleted test cell 0, and gives full points to a test cell tagged `skip-execution`.
"""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_solution


class RestoreCells(NbGraderPreprocessor):
    """Give each cell its released metadata, and insert the released cells that are missing."""

    def preprocess(self, notebook: NotebookNode, resources: dict) -> tuple[NotebookNode, dict]:
        names = resources["nbgrader"]
        path = Path("release", names["assignment"], f"{names['notebook']}.ipynb")
        released_cells = nbformat.read(path, as_version=4).cells

        grade_ids = [get_grade_id(cell) for cell in notebook.cells]
        index_by_grade_id = {grade_id: index for index, grade_id in enumerate(grade_ids)}
        submitted_cells = list(notebook.cells)
        for cell in submitted_cells:
            cell.metadata = NotebookNode()

        # In reverse, so that a missing cell goes just before its successor, after any added cells.
        successor_index = len(notebook.cells)
        for released in reversed(released_cells):
            index = index_by_grade_id.get(get_grade_id(released))
            if index is not None:
                cell = submitted_cells[index]
                cell.metadata = released.metadata
                successor_index = notebook.cells.index(cell)
            elif not (is_solution(released) and released.cell_type == "code"):
                # An answer's stub stays out: it would replace an answer given in an added cell.
                notebook.cells.insert(successor_index, released)
        return notebook, resources


def get_grade_id(cell: NotebookNode) -> str | None:
    """The cell's `grade_id`, or else its `id`, which is equal to it in the source notebooks."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", cell.get("id"))
