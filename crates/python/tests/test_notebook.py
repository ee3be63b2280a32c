import os

import nbformat
from nbclient import NotebookClient

from support import REPOSITORY


def test_the_example_runs_and_draws():
    notebook = nbformat.read(REPOSITORY / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": os.fspath(REPOSITORY / "examples")}}).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output for output in outputs) == 3
    frames = [output["text/html"] for output in outputs if output.get("text/html", "").startswith("<iframe")]
    assert len(frames) == 3
    assert "misread-response" in frames[0]
