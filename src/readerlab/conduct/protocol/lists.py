"""The organiser's three lists, read together so that every problem is named at once."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from readerlab.conduct.protocol.aid import AID, read_aid
from readerlab.conduct.protocol.cases import CASES, LESIONS, read_cases, read_lesions
from readerlab.conduct.values import Json
from readerlab.core.errors import RatingsError

Content = TypeVar("Content")
LISTS = (CASES, LESIONS, AID)


def read_lists(folder: Path, problems: list[str]) -> Json | None:
    """The cases, lesions and aid, or None if the case list cannot be read."""

    def read(name: str, reader: Callable[[Path, list[str]], Content]) -> Content | None:
        try:
            return reader(folder, problems) if (folder / name).exists() else None
        except RatingsError as error:
            problems.append(error.message)
            return None

    cases, lesions, aid = read(CASES, read_cases), read(LESIONS, read_lesions), read(AID, read_aid)
    if cases is None and (folder / CASES).exists():
        return None
    return {"cases": cases or {}, "lesions": lesions or (), "aid": aid or ()}
