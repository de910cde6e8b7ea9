"""The task cache: its limit, its command, and several workspaces at once."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rarewatch.errors import RarewatchError
from rarewatch.tasks.init import init
from rarewatch.tasks.train.cache import GB, TaskCache, share_cache
from rarewatch.tasks.workspace import Workspace

FILES = {"model/weights": bytes(1000)}


def filled(workspace, keys):
    cache = TaskCache(workspace)
    for age, key in enumerate(keys):
        cache.put(key, FILES)
        os.utime(cache.path(key), (age, age))
    return cache


@given(keys=st.permutations("abcdef"), needed=st.sets(st.sampled_from("abcdef")), room=st.integers(0, 7))
def test_the_least_recently_used_go_first_but_never_what_the_run_needs(tmp_path_factory, keys, needed, room):
    cache = filled(Workspace(tmp_path_factory.mktemp("cache")), keys)
    with cache.in_use(needed, (room + 0.5) * cache.path("a").stat().st_size / GB):
        assert all(cache.get(key) == FILES for key in needed)
    spare = [key for key in reversed(keys) if key not in needed][: max(0, room - len(needed))]
    assert {key for key in keys if key in cache} == {*needed, *spare}
    assert {path.name[0] for path in list(cache.entries())[len(spare) :]} == needed


def test_the_levels_of_a_needed_run_stay(tmp_path):
    cache = filled(Workspace(tmp_path), ["a-0", "b-0"])
    with cache.in_use({"a"}, 0):
        assert ("a-0" in cache, "b-0" in cache) == (True, False)


@pytest.mark.parametrize("damage", [lambda whole: whole[:-40], lambda whole: whole[:500] + b"!" + whole[501:]])
def test_a_damaged_entry_trains_again(tmp_path, damage):
    cache = filled(Workspace(tmp_path), "a")
    cache.path("a").write_bytes(damage(cache.path("a").read_bytes()))
    with cache.in_use({"a"}, 1):
        assert "a" not in cache


def test_no_workspace_removes_what_another_is_using(tmp_path):
    main, side = Workspace(tmp_path / "main"), Workspace(tmp_path / "side")
    share_cache(side, main)
    with TaskCache(side).in_use({"a"}, 0):
        filled(side, "a")
        with TaskCache(main).in_use({"b"}, 0):
            assert "a" in TaskCache(main)
        with pytest.raises(RarewatchError, match="A run is using"):
            TaskCache(main).clear()
        assert TaskCache(side).get("a") == FILES


def test_the_command_shows_it_and_clears_it(tmp_path, command):
    workspace = init(tmp_path / "workspace")
    cache = filled(workspace, "ab")
    assert "2 finished tasks, 2.2 kB of at most 10 GB" in command(workspace.root, "rarewatch", "cache").stdout
    assert "Removed 2 finished tasks" in command(workspace.root, "rarewatch", "cache", "--clear").stdout
    assert not cache.entries()
