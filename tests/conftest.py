import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real datasets and samples, which the project may not hold itself."""
    folder = os.environ.get("RAREWATCH_SHARED")
    if not folder or not (Path(folder) / "datasets").is_dir():
        pytest.skip("needs the real datasets: set RAREWATCH_SHARED to the folder that holds datasets/ and samples/")
    return Path(folder).resolve()
