"""The protocol as its file: read with every mistake named, and edited with its comments kept."""

import difflib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.exceptions import TOMLKitError

from readerlab.conduct.protocol.image_study import ImageProtocol
from readerlab.conduct.protocol.trial_study import TrialProtocol
from readerlab.core.errors import RatingsError, StudyError
from readerlab.core.options import Place
from readerlab.core.phrases import listed, quoted
from readerlab.core.writing import write_file
from readerlab.ratings.sources import files

NAME = "protocol.toml"
MAX_BYTES = 5_000_000

Protocol = ImageProtocol | TrialProtocol
_KINDS: dict[str, type[Protocol]] = {
    task: kind
    for kind in (ImageProtocol, TrialProtocol)
    for task in get_args(kind.model_fields["task"].annotation)
}


def study_folder(given: Place) -> Path:
    folder = Path(given).expanduser()
    if not (folder / NAME).is_file():
        raise StudyError(
            f"{given} is not a study: it has no {NAME}. Make one with: readerlab study new FOLDER "
            "--template grading"
        )
    if (folder / "manifest.json").exists() and (folder / "answers.csv").exists():
        raise StudyError(f"{given} is an export. Give its ratings.csv, or the study's own folder.")
    return folder


def read_text(folder: Path) -> str:
    if (folder / NAME).stat().st_size > MAX_BYTES:
        raise StudyError(f"{NAME} is larger than the limit of {MAX_BYTES:,} bytes.")
    try:
        return files.decode(*files.read_bytes(folder / NAME))[0]
    except RatingsError as error:
        raise StudyError(f"{NAME} cannot be read as text. Save it as UTF-8.") from error


def _document(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise StudyError(
            f"{NAME}: {str(error).rstrip('.')}. Text goes between straight double quotes, and a "
            "decimal has a point."
        ) from error


def parse(text: str, problems: list[str]) -> Protocol | None:
    try:
        content = _document(text).unwrap()
    except StudyError as error:
        problems.append(str(error))
        return None
    if not (kind := _KINDS.get(str(content.get("task")))):
        problems.append(f"{NAME}: task must be {listed(map(quoted, _KINDS), 'or')}.")
        return None
    try:
        protocol = kind.model_validate(content)
    except ValidationError as error:
        problems.extend(f"{NAME}{each}." for each in _explained(error, kind))
        return None
    problems.extend(f"{NAME}: {each}." for each in protocol.contradictions())
    return protocol


def _explained(error: ValidationError, kind: type[BaseModel]) -> Iterator[str]:
    """One message a place, as a value that may have several forms fails once for each."""
    schema = kind.model_json_schema()
    sections = {"": schema, **schema["$defs"]}
    keys = {key for section in sections.values() for key in section.get("properties", ())}
    messages: dict[str, list[str]] = {}
    for each in error.errors():
        steps = [str(step + 1) if isinstance(step, int) else step for step in each["loc"]]
        place = ".".join(step for step in steps if "[" not in step)
        message = (
            each["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
        )
        message = message.replace("valid tuple", "list in [ ]").replace("Tuple", "the list")
        if each["type"] == "missing":
            message = "is missing"
        elif each["type"] in {"extra_forbidden", "unexpected_keyword_argument"}:
            near = difflib.get_close_matches(steps[-1], keys, 1)
            message = "is no setting" + (f". Perhaps you mean {near[0]}" if near else "")
            if near == steps[-1:]:
                message = "does not belong here. A line belongs to the last [section] above it"
        messages.setdefault(place, []).append(message[0].lower() + message[1:])
    for place, found in messages.items():
        yield f"{', ' * bool(place)}{place}: {', or '.join(dict.fromkeys(found))}"


def edit(folder: Path, change: Callable[[Any], object]) -> None:
    """Nothing is written unless the protocol is sound afterwards."""
    document, problems = _document(read_text(folder)), list[str]()
    change(document)
    parse(text := tomlkit.dumps(document), problems)
    if problems:
        raise StudyError("\n".join(problems))
    write_file(folder / NAME, text.encode())
