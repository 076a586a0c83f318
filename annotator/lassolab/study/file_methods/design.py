"""What people are shown: the sets and the protocol."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from lassolab.core import Axes, InputError, Progress, silent
from lassolab.core.files import PathLike
from lassolab.formats.options import ReadOptions
from lassolab.storage import curating, merging, reading
from lassolab.storage.merging import MergeOptions, MergeSummary
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import Contents, ParticipantRow, ProtocolRow
from lassolab.study.file_methods.base import OpenStudy

if TYPE_CHECKING:
    from lassolab.study.new_sets import Attributes, SetSources
    from lassolab.study.protocol import Protocol


class DesignMethods(OpenStudy):
    """Add, change and remove sets, and change the protocol."""

    def sets(self) -> list[SetEntry]:
        """The name and size of each set that is not for practice, in the study's order."""
        return [entry for entry in reading.sets(self.database) if not entry.practice]

    def add_sets(
        self,
        sets: "SetSources",
        *,
        axes: Axes | None = None,
        attributes: "Attributes | None" = None,
        progress: Progress = silent,
        **options: Unpack[ReadOptions],
    ) -> MergeSummary:
        """Add sets, given as for `create`. People who are already enrolled keep their trials.

        Parameters
        ----------
        sets, axes, attributes, progress, **options
            As for `create`.
        """
        from lassolab.study.new_sets import gather_sets

        added = Contents("the new sets", gather_sets(sets, axes, attributes, progress, options))
        return merging.merge_contents(
            self.database, [added], MergeOptions(append_sets=True), progress
        )

    def remove_set(self, name: str) -> None:
        """Remove a set that no one has been given, and that the protocol does not name.

        Parameters
        ----------
        name
            Of the set.
        """
        from lassolab.study.participation.order import sets_to_show

        protocol = self.protocol()
        with self.database.writing() as db:
            curating.remove_set(db, self.database, reading.find_set(db, self.database, name))
            try:
                for group in protocol.groups or [""]:
                    sets_to_show(protocol.settings(group), reading.set_entries(db))
            except InputError as error:
                raise InputError(
                    f"The set {name!r} stays, as it is needed. Without it: {error}"
                ) from error

    def set_attributes(self, attributes: "Attributes") -> None:
        """Add to or change your own columns about sets, by which results can be broken down.

        Parameters
        ----------
        attributes
            A table with a column ``set``; or a dict by set, and then by column, in which an
            empty value removes one.

        Examples
        --------
        >>> study = StudyFile.create("sources.db", ["rings"])
        >>> study.set_attributes({"rings": {"source": "built in"}})
        >>> study.point_set("rings").attributes
        {'source': 'built in'}
        """
        from lassolab.study.new_sets import read_attributes

        if not isinstance(attributes, Mapping):
            attributes = read_attributes(attributes, [entry.name for entry in self.sets()])
        curating.set_attributes(self.database, attributes)

    def protocol_of(self, person: ParticipantRow) -> "Protocol":
        """The version that a person enrolled with. It is empty for someone who was imported.

        Parameters
        ----------
        person
            Their row in the study.
        """
        from lassolab.study.protocol import Protocol

        return Protocol() if person.protocol is None else self._protocol(person.protocol)

    def set_protocol(self, protocol: "PathLike | Protocol", *, progress: Progress = silent) -> None:
        """Use a new version for people who enrol from now on.

        Parameters
        ----------
        protocol
            A TOML file or a `Protocol`.
        progress
            Is told of each stage.
        """
        from lassolab.study.sources import prepare_protocol

        ready, practice = prepare_protocol(protocol, reading.sets(self.database))
        added = Contents("the protocol", practice)
        options = MergeOptions(append_sets=True, protocol=ProtocolRow.of(ready.to_json()))
        merging.merge_contents(self.database, [added], options, progress)

    def rename_set(self, name: str, new_name: str) -> None:
        """Give a set another name, which also wins when older copies are merged.

        Parameters
        ----------
        name, new_name
            The protocol follows.
        """
        curating.rename_set(self.database, name, new_name)
