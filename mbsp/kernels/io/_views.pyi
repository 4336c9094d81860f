from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeVar, overload

_Value = TypeVar("_Value")
_Row = TypeVar("_Row", bound=Row)

class Row:
    """A row number, and a part whose `store` maps "TABLE KIND COLUMN" to a list or None."""

    _part: Any
    _row: int
    def __init__(self, part: Any, row: int) -> None: ...

def each_view(kind: type[_Row], part: Any, start: int, stop: int) -> Iterator[_Row]: ...
def views(kind: type[_Row], part: Any, start: int, stop: int) -> list[_Row]: ...

class Cell(Generic[_Value]):
    """An attribute that reads a column of its class's `table`: by default, the one with its own name.

    It is None for an absent column or an empty string.
    """

    def __init__(self, kind: str, column: str = "") -> None: ...
    def __set_name__(self, owner: type, name: str) -> None: ...
    @overload
    def __get__(self, view: None, owner: type) -> Self: ...
    @overload
    def __get__(self, view: Row, owner: type) -> _Value: ...

class Flag(Cell[bool | None]):
    def __init__(self) -> None: ...

class Pointer(Cell[_Value]):
    """An attribute that follows a column of row numbers. Its target may be a class that is defined later."""

    def __init__(self, find_target: Callable[[], type[Row]]) -> None: ...
