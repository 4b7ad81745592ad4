"""Whether a study's audit trail, database and images are as they were written."""

from readerlab.conduct.images import library
from readerlab.conduct.plans import versions
from readerlab.conduct.store import database, snapshots, trail
from readerlab.conduct.store.database import Store
from readerlab.core.phrases import listed


def damage(store: Store, known_hash: str | None = None) -> list[str]:
    """Reads every image and every row."""
    with store.private_copy() as db:
        problems = list(trail.tampering(db, known_hash))
        if not database.is_sound(db):
            problems.append(f"{database.NAME} is damaged. {snapshots.advice(store.snapshots)}")
        version = versions.latest(db) if versions.is_frozen(db) else None
    images = library.read_index(store.folder)
    if version:
        images += version.plan.imported_images
    distinct = {image.sha256: image for image in images}.values()
    unsound = [each for each in distinct if not library.is_intact(store.folder, each)]
    if missing := [each for each in unsound if not library.is_present(store.folder, each)]:
        problems.append(
            f"The image file of {listed(missing, most=3)} is missing, as happens when a later "
            "import has replaced it. The answers can be exported without it. For more reading, "
            "take it from a backup, or import it again."
        )
    if altered := [each for each in unsound if library.is_present(store.folder, each)]:
        problems.append(
            f"The image file of {listed(altered, most=3)} is not as it was imported. Take it from "
            "a backup, or import it again."
        )
    return problems
