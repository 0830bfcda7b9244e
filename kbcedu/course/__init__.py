"""Copying the lessons, the JupyterLab server extension, and `show`."""
