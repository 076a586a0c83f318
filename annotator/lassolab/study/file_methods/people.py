"""A researcher's decisions about people."""

from typing import TYPE_CHECKING

from lassolab.core import InputError, Progress, silent
from lassolab.core.files import remove_stale_scratch
from lassolab.storage import curating
from lassolab.storage.curating import Withdrawal
from lassolab.study.file_methods.base import OpenStudy

if TYPE_CHECKING:
    pass


class PeopleMethods(OpenStudy):
    """Withdraw, exclude, rename and regroup."""

    def plan_withdrawal(self, code: str) -> Withdrawal:
        """Say whom `withdraw` would erase: their ``id``, ``code`` and ``description``.

        Parameters
        ----------
        code
            As for `withdraw`.
        """
        return curating.plan_withdrawal(self.database, code)

    def withdraw(self, code: str, *, progress: Progress = silent) -> int:
        """Erase a person for good, and return how many labelings went with them.

        Parameters
        ----------
        code
            The person. A code that someone withdrawn has had is refused too: give the id.
        progress
            Is told of each stage.

        Examples
        --------
        >>> from lassolab.core import Answer, PointSet, StudyData
        >>> sets = {"pair": PointSet("pair", [[0, 0], [1, 1]])}
        >>> data = StudyData("mine", sets, (Answer("pair", "P01", 1, [0, 0]),))
        >>> _ = StudyFile.import_data("class.db", data)
        >>> StudyFile("class.db").withdraw("P01")
        1
        >>> StudyFile.import_data("class.db", data).blocked
        1
        """
        count = curating.withdraw(self.database, code, progress)
        remove_stale_scratch(self.path.parent)
        return count

    def exclude(
        self, code: str, reason: str, *, set: str | None = None, showing: int | None = None
    ) -> int:
        """Leave a person, or their showings of one set, out of analysis. Returns the changes.

        Parameters
        ----------
        code
            The person.
        reason
            It is kept with the data.
        set, showing
            Only their trials on this set, or only one of those.
        """
        if reason.strip() in ("", "NA"):  # in a table, both mean that there is none
            raise InputError("An exclusion needs a reason.")
        return curating.set_exclusion(self.database, code, set, showing, reason.strip())

    def include(self, code: str, *, set: str | None = None, showing: int | None = None) -> int:
        """Undo an exclusion. Returns the number of changes.

        Parameters
        ----------
        code, set, showing
            As they were given to `exclude`.
        """
        return curating.set_exclusion(self.database, code, set, showing, "")

    def rename_participant(self, code: str, new_code: str) -> None:
        """Give a person another code, which also wins when older copies are merged.

        Parameters
        ----------
        code, new_code
            The study remembers both.
        """
        curating.rename_participant(self.database, code, new_code)

    def set_group(self, code: str, group: str) -> None:
        """Correct a person's group. Any sets that they have left keep their earlier settings.

        Parameters
        ----------
        code
            The person.
        group
            One of the protocol's groups, if it names any, or "" for none.
        """
        self.protocol().settings(group.strip())  # refuses a slip
        curating.set_group(self.database, code, group)
