"""The kernels compile wherever the package is installed, and for the processor that numba is told to use."""

import os
import runpy
import subprocess
import sys

import numba


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path, monkeypatch):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file in the folder's place stops root too, where permissions would not
    monkeypatch.setenv("HOME", str(blocked))
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    module = tmp_path / "doubling.py"
    module.write_text("from rarewatch.models.kernels.simd import kernel\n@kernel\ndef double(x):\n    return 2 * x\n")
    assert runpy.run_path(str(module))["double"](21) == 42


def test_the_vector_width_follows_the_target_and_not_the_host():
    def lanes(features):
        script = "from rarewatch.models.kernels.simd import LANES; print(LANES)"
        return int(subprocess.check_output([sys.executable, "-c", script], env=os.environ | features))

    assert lanes({"NUMBA_CPU_FEATURES": "+avx2,-avx512f"}) == 8
    assert lanes({"NUMBA_CPU_FEATURES": "+avx2,+avx512f"}) == 16
