"""What is known of a bot from a file before it runs."""

import posixpath

import attrs

from .._rules import checks


@attrs.frozen
class Scratch:
    """What a student's bot gets in the scratch folder in which it runs.

    A path in that folder is relative to it, and is written with slashes.
    """

    main: str
    """The path there of the file with the bot."""
    own: tuple[tuple[str, str], ...]
    shared: tuple[tuple[str, str], ...] = ()
    """The class's data. All its students have the same tuple."""

    @property
    def files(self) -> tuple[tuple[str, str], ...]:
        """Each path in the scratch folder, and the real file or empty folder for it."""
        return self.shared + self.own

    @property
    def working_folder(self) -> str:
        """The folder in it that is to be the current one. It may be ""."""
        return posixpath.dirname(self.main)


@checks.loadable
@attrs.frozen
class Label:
    """What a bot's row in the results shows, and what its process needs."""

    file: str | None = None
    """As the user knows it: by its path in the class, or as they gave it."""
    id: str | None = None
    """The student's, where the layout has ids."""
    notes: tuple[str, ...] = ()
    problem: str | None = None
    """Why the submission is broken, if that is known without running it."""
    is_notebook: bool = False
    scratch: Scratch | None = None
    """None for a file that is named by itself, which runs in the caller's folder."""
    layout: str | None = None
    """The layout by which its class was read."""
    class_notes: tuple[str, ...] = ()
    """Notes on its whole class, to be shown once, under the table."""
