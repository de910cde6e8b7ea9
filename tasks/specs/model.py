"""What a dataset is: its columns, its classes and where it comes from."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ...errors import did_you_mean
from ..schema import Strict

LABEL = "label"
LABEL_DETAIL = "label_detail"

ColumnType = Literal["number", "text", "time"]


class Column(Strict):
    type: ColumnType = "number"
    # Why the column is no feature. It is still stored.
    left_out: str | None = None
    # For own data, the range seen so far.
    min: float | None = None
    max: float | None = None
    aliases: list[str] = Field(default_factory=list)
    # Values that are the same in any letter case.
    spellings: list[str] = Field(default_factory=list)
    # Some of the dataset's layouts lack it.
    optional: bool = False
    # Some rows have no value in it, so JSON, which may leave such keys out, need not show it.
    gaps: bool = False
    # What follows each number, as in `12 ms`.
    unit: str | None = None
    # For times such as 03/04/2024.
    day_first: bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _type_alone(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _times_are_no_features(self) -> Self:
        if self.type == "time" and self.left_out is None:
            raise ValueError("a time cannot be a feature: give it `left_out`, or make it a number.")
        return self


class Label(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    # None: the words of each file's path give its class.
    column: str | None
    aliases: list[str] = Field(default_factory=list)
    normal: list[str] = Field(min_length=1)
    # Each class, with the other names under which the files hold it; `*` stands for any text.
    classes: dict[str, list[str]]
    # Whether those other names are finer classes, kept in `label_detail`, or mere spellings.
    detail: bool = False

    @model_validator(mode="after")
    def _normal_are_classes(self) -> Self:
        for name in self.normal:
            if name not in self.classes:
                raise ValueError(f"the normal class '{name}' is not in `classes`. {did_you_mean(name, self.classes)}")
        return self

    @property
    def spellings(self) -> list[tuple[str, str]]:
        """Every label that the spec knows, with its class."""
        return [(fine, name) for name, others in self.classes.items() for fine in (name, *others)]


class PublishedFile(Strict):
    name: str
    side: Literal["train", "test"] | None = None
    rows: int | None = None
    url: str | None = None
    sha256: str | None = None


class Spec(Strict):
    format: Literal[1]
    name: str
    title: str
    origin: Literal["built-in", "own", "generated"] = "own"
    source: str | None = None
    citation: str | None = None
    terms: str | None = None
    # Which files to fetch from `source`.
    where: str | None = None
    # The size of each published edition.
    published_rows: list[int] = Field(default_factory=list)
    files: list[PublishedFile] = Field(default_factory=list)
    # Patterns for files that come with the dataset and hold none of its rows, or repeat them.
    companions: list[str] = Field(default_factory=list)
    label: Label
    time: str | None = None
    no_time: str = "it has no time column"
    columns: dict[str, Column]
    # The type of the columns that are not listed, which are features too. Without it they are ignored.
    other_columns: Literal["number", "text"] | None = None
    # The column order of files without a header; the width of a row picks one.
    headerless: list[list[str]] = Field(default_factory=list)

    @model_validator(mode="after")
    def _columns_fit(self) -> Self:
        for name in (LABEL, LABEL_DETAIL):
            if name in self.columns:
                raise ValueError(f"'{name}' holds the class: call that column otherwise, with `aliases: [{name}]`.")
        if self.label.column in self.columns:
            raise ValueError(f"'{self.label.column}' is the label: take it out of `columns`.")
        if self.time is not None and self.time not in self.columns:
            raise ValueError(f"time: no column '{self.time}'. {did_you_mean(self.time, self.columns)}")
        if not (self.features or self.other_columns):
            raise ValueError("every column is left out: remove `left_out` from those to learn from.")
        return self

    @property
    def generated(self) -> bool:
        return self.origin == "generated"

    @property
    def own(self) -> bool:
        """A user's data, in which a new class or a value out of range is news, not a fault."""
        return self.origin == "own"

    @property
    def classes(self) -> list[str]:
        return list(self.label.classes)

    @property
    def features(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.left_out is None]

    @property
    def left_out(self) -> dict[str, str]:
        return {name: column.left_out for name, column in self.columns.items() if column.left_out is not None}

    def lacks_split(self, split: str) -> str | None:
        """Why the dataset cannot be split this way, or None if it can."""
        if split == "official" and not {"train", "test"} <= {file.side for file in self.files}:
            return "it has no published training and test files"
        if split == "time" and self.time is None:
            return self.no_time
        return None
