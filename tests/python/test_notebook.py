from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "examples/diagnose_and_retrain.ipynb"


def test_the_example_runs_and_draws(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path)
    outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    assert all([each.output_type for each in own] == ["execute_result"] for own in outputs)
    for own in outputs[:-1]:
        assert "<svg" in own[0].data.get("text/html", "") + own[0].data.get("image/svg+xml", "")
    assert (tmp_path / "diabetes.hw").exists()
