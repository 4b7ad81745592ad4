"""The options that several steps take."""

from typing import Annotated

from readerlab.core.options import About, Place

Folder = Annotated[Place, About("The study.")]
Reader = Annotated[str, About("The reader.")]
Reason = Annotated[str, About("Why, for the audit trail.")]
Port = Annotated[int, About("Else any that is free.")]
