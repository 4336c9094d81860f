import numpy as np
import pytest


def noisy_lines(n, seed):
    """Two features decide the class between them, a tenth of the classes are wrong, and four are noise."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 8, size=(n, 6))
    classes = (values[:, 0] + values[:, 1] > 7) ^ (rng.random(n) < 0.1)
    return [",".join([*(f"v{v}" for v in row), "ny"[int(c)]]) for row, c in zip(values, classes, strict=True)]


@pytest.fixture
def noisy(tmp_path):
    for name, size, seed in (("train", 400, 0), ("test", 600, 1)):
        (tmp_path / name).write_text("\n".join(noisy_lines(size, seed)) + "\n")
    return tmp_path / "train"
