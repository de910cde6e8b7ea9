"""A built-in dataset's file added under another name. Without a header, nothing else would show its leaks."""

from ...reading.labels import label_key
from ...reading.names import positional_name
from ...specs import Label, built_in_names, built_in_path, read_spec


def known_leaks(names: list[str], label: Label) -> dict[str, str]:
    """The reasons to leave columns out, if these are a built-in layout's, with its label and its classes."""
    positions = [positional_name(index) for index in range(len(names) + 1)]
    if {*names, label.column} != set(positions):
        return {}
    labels = _keys(label)
    for spec in (read_spec(built_in_path(name)) for name in built_in_names()):
        known = _keys(spec.label)
        for layout in spec.headerless:
            meaning = dict(zip(positions, layout, strict=False))
            if len(layout) == len(positions) and meaning[str(label.column)] == spec.label.column and labels <= known:
                return {
                    position: f"{name} in {spec.title}: {spec.left_out[name]}"
                    for position, name in meaning.items()
                    if name in spec.left_out
                }
    return {}


def _keys(label: Label) -> set[str]:
    return {label_key(fine) for fine, _ in label.spellings}
