from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def shapes(command):
    """Writes shapes.csv: three overlapping classes, a text column and missing values."""
    random = np.random.default_rng(0)
    lines = ["size,mass,colour,shape"]
    for row in range(120):
        kind = row % 3
        size, mass = random.normal([kind, 1000 * (kind == 1)], [0.7, 600])
        colour = random.choice(["red", "green", "NA"])
        shape = ["box", "cone", '"disc, flat"'][kind]
        lines.append(f"{size if row % 17 else ''},{mass},{colour},{shape}")
    Path("shapes.csv").write_text("\n".join(lines) + "\n")


@pytest.fixture
def model(command, shapes):
    """Writes model.hw, trained on shapes.csv."""
    command.run("train shapes.csv --target shape -o model.hw")
