"""Steps that serve a study and manage its readers. All but `serve` work while it is served."""

from __future__ import annotations

from typing import TYPE_CHECKING

from readerlab.api.switches import with_switches
from readerlab.options import Place, Withdrawn

if TYPE_CHECKING:
    from readerlab.report.saving import Report

_LINKS = "The organiser's page shows the links, as does readerlab study serve."


@with_switches
def serve(
    folder: Place,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    certificate: str | None = None,
    key: str | None = None,
    url: str | None = None,
    allow_http: bool = False,
) -> None:
    """Show the images to the readers, until Ctrl-C. Prints each reader's link.

    Parameters
    ----------
    folder
        The study.
    host
        The address to listen on. The default is this computer only; 0.0.0.0 is every network.
    port
        0 takes any that is free.
    certificate
        A PEM certificate, for HTTPS.
    key
        Its private key.
    url
        The address by which readers reach the server, as behind a TLS proxy.
    allow_http
        Serve a network without encryption.
    """
    from readerlab.conduct import versions
    from readerlab.conduct.protocol.toml_file import study_folder
    from readerlab.conduct.safekeeping import kept_safe
    from readerlab.conduct.store.database import Store
    from readerlab.server.hosting import Address, stopped_by_signals
    from readerlab.server.sites import study_site

    address = Address(host, port, certificate, key, url, allow_http)
    with stopped_by_signals(), Store(study_folder(folder)) as store, kept_safe(store):
        versions.prepare(store)
        study_site(store, address).run()


def add_reader(
    folder: Place,
    reader: str,
    *,
    qualifications: str = "",
    replaces: str | None = None,
    reason: str = "",
) -> Report:
    """Add a reader to the protocol, with a schedule and a link.

    Parameters
    ----------
    folder
        The study.
    reader
        A name or code.
    qualifications
        For the record.
    replaces
        The reader whose cases the new one gets, where readers have different cases.
    reason
        Needed once reading has begun.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        oversight.add_reader(store, reader, qualifications, reason, replaces)
    return done("add-reader", store.folder, f"Reader {reader} was added. {_LINKS}")


def new_link(folder: Place, reader: str) -> Report:
    """Revoke a reader's link, and make another.

    Parameters
    ----------
    folder
        The study.
    reader
        The reader.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        oversight.renew_link(store, reader)
    return done("new-link", store.folder, f"The earlier link no longer works. {_LINKS}")


def withdraw(
    folder: Place, reader: str, *, reason: str, answers: Withdrawn | None = None
) -> Report:
    """End a reader's part in the study. Their answers stay in the record.

    Parameters
    ----------
    folder
        The study.
    reader
        The reader.
    reason
        Why, for the audit trail.
    answers
        Whether the analysis keeps what an unfinished reader has answered. Kept, it weighs as
        much as a whole reader.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        oversight.withdraw(store, reader, reason, answers)
    return done("withdraw", store.folder, f"Reader {reader} was withdrawn.")


def waive_washout(folder: Place, reader: str, *, reason: str) -> Report:
    """Let a waiting reader start the next session now. It is reported as a deviation.

    Parameters
    ----------
    folder
        The study.
    reader
        The reader.
    reason
        Why, for the audit trail.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        oversight.waive_washout(store, reader, reason)
    return done("waive-washout", store.folder, f"Reader {reader} can go on.")


def lock(folder: Place, *, reason: str = "") -> Report:
    """End reading for good: no answer can be added or corrected afterwards.

    Parameters
    ----------
    folder
        The study.
    reason
        Needed while readings remain.
    """
    from readerlab.api.study_support import done, opened
    from readerlab.conduct import oversight

    with opened(folder) as store:
        oversight.lock(store, reason)
    return done("lock", store.folder, "The study is locked, and takes no more answers.")
