"""Whether what a page shows can still be answered there. Every open page asks once a second."""

from sqlalchemy import bindparam, select

from readerlab.conduct.enrolment import CANCELLED
from readerlab.conduct.reading import queue
from readerlab.conduct.reading.room import Room
from readerlab.conduct.reading.submission import ConflictError
from readerlab.conduct.store import trail
from readerlab.conduct.store.tables import presentations, readers

_SHOWN = (
    select(presentations.c.id, presentations.c.reader)
    .join_from(presentations, readers)
    .where(
        presentations.c.token == bindparam("token"),
        presentations.c.status != CANCELLED,
        readers.c.link == bindparam("link"),
    )
)
_ELSEWHERE = "in another tab or on another computer. What you entered on this page was not stored."


def require_fresh(room: Room, link: str, token: str, revision: int) -> None:
    """Unlike asking for the state, this writes nothing, so an idle page opens no warm-up."""
    with room.store.transaction(writes=False) as db:
        if shown := db.execute(_SHOWN, {"token": token, "link": link}).first():
            if trail.is_locked(db):
                raise ConflictError("The study has been closed, and takes no more answers.")
            if len(queue.answers_to(db, shown.id)) != revision:
                raise ConflictError(f"This case has been answered {_ELSEWHERE}")
            last = queue.last_answered(db, shown.reader) if revision else None
            if last and last.id != shown.id:
                raise ConflictError(f"A later case has been answered {_ELSEWHERE}")
            return
    room.setup(link)  # refuses a link that is no longer valid
    raise ConflictError(
        "The organiser has changed or removed this case. What you entered for it was not stored."
    )
