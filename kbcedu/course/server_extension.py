"""The server extension of `kbcedu lab`: saves widgets as images, and hides nbgrader."""

from typing import Any

from kbcedu.course.lessons import Notebook

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
RERUN_NOTE = "To get this cell's controls, choose Run > Run All Cells in JupyterLab.\n"


def freeze_widgets(notebook: Notebook) -> list[dict[str, Any]]:
    """Keep only each widget's image, since its view needs the kernel. Return the changed cells."""
    cells = []
    for cell in notebook["cells"]:
        views = [out.get("data", {}).pop(WIDGET_VIEW, None) for out in cell.get("outputs", [])]
        if any(views):
            cells.append(cell)
    return cells


def _freeze_before_save(model: dict[str, Any], **context: Any) -> None:
    # A notebook that holds its widgets' state, by the user's setting, can show them itself.
    if model["type"] == "notebook" and "widgets" not in model["content"]["metadata"]:
        for cell in freeze_widgets(model["content"]):
            note = {"output_type": "stream", "name": "stdout", "text": RERUN_NOTE}
            cell["outputs"].append(note)


def _disable_nbgrader(handler: Any, page_config: dict[str, Any]) -> dict[str, Any]:
    # Its Validate button reports "Success!" for a lesson in which nothing is answered.
    page_config["disabledExtensions"].append("@jupyter/nbgrader")
    return page_config


def _load_jupyter_server_extension(server: Any) -> None:
    server.web_app.settings.setdefault("page_config_hook", _disable_nbgrader)
    server.contents_manager.register_pre_save_hook(_freeze_before_save)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
