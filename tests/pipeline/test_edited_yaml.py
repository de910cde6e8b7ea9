"""Commands edit files that users and DVC write too, each in their own style."""

from hypothesis import given
from hypothesis import strategies as st
from rarewatch.tasks.schema import put, yaml_text
from ruamel.yaml import YAML

LISTS = (" [x, y]{note}\n", "{note}\n- x\n- y\n", "{note}\n  - x  # first\n", "{note}\n  # above\n  - x\n")
MAPPINGS = (" {{x: 1}}{note}\n", "{note}\n  x: 1\n  y: 2\n", " number{note}\n")
names = st.lists(st.sampled_from("pqr"), min_size=1, unique=True)
entries = st.tuples(st.sampled_from(LISTS + MAPPINGS), st.sampled_from(["", "  # note"]), st.none() | names)


@given(st.lists(entries, min_size=1, max_size=4))
def test_an_edit_changes_its_keys_alone_and_keeps_the_comments_between_them(entries):
    text = "".join(f"key{at}:{style.format(note=note)}\n# after {at}\n" for at, (style, note, _) in enumerate(entries))
    document, expected = YAML().load(text), YAML(typ="safe").load(text)
    for at, (style, _, values) in enumerate(entries):
        if values:
            expected[f"key{at}"] = values if style in LISTS else dict.fromkeys(values, 1)
            put(document, f"key{at}", expected[f"key{at}"])
    written = yaml_text(document)
    assert YAML(typ="safe").load(written) == expected
    assert [at for at in range(len(entries)) if f"# after {at}" not in written] == []


def test_a_selection_after_dvc_has_rewritten_the_lists():
    document = YAML().load("splits:  # any of five\n- paper\nmodels:\n- svm\n")
    put(document, "splits", ["clean"])
    assert yaml_text(document) == "splits:  # any of five\n- clean\nmodels:\n- svm\n"
