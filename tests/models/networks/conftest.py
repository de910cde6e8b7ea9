import numpy as np
import pandas as pd
import pytest
import torch


@pytest.fixture(autouse=True)
def one_seeded_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def flows():
    """Generated flows with text, gaps and a heavy tail. Normal is not the largest class."""
    random = np.random.default_rng(0)
    y = random.permutation(np.repeat(["flood", "normal", "scan", "worm"], [300, 200, 70, 30]))
    X = pd.DataFrame(
        {
            "bytes": random.lognormal(np.where(y == "flood", 12, 4)),
            "service": np.where(y == "scan", "other", random.choice(["http", "dns"], len(y))),
            "logins": random.poisson(np.where(y == "worm", 20, 0.1)),
            "duration": np.where(random.random(len(y)) < 0.1, np.nan, random.random(len(y))),
        }
    )
    return X, y


@pytest.fixture(scope="session")
def assert_same_function():
    """Holds a fast path's outputs, and every parameter's gradient, to the plain module's."""

    def check(plain, fast, x, tolerance=2e-4):
        parameters = list(plain.parameters())
        with torch.no_grad():
            for parameter in parameters:  # a norm starts at scale 1 and offset 0, which would hide a slip in either
                parameter.add_(torch.randn_like(parameter) * 0.05)
        expected, actual = plain(x), fast(x)
        direction = torch.randn_like(expected)
        gradients = (torch.autograd.grad(out, parameters, direction) for out in (expected, actual))
        for wanted, got in [(expected, actual), *zip(*gradients, strict=True)]:
            assert got.shape == wanted.shape
            assert (got - wanted).norm() <= tolerance * wanted.norm() + 1e-6

    return check
