"""The bottom-up search over subspaces that CLIQUE, SUBCLU and INSCY share."""

from collections.abc import Callable, Sequence
from typing import Generic, Protocol, TypeVar

from lassolab.algorithms.subspace.budget import Budget
from lassolab.core import Labels

Subspace = tuple[int, ...]

_STEPS_PER_TRY = 4000  # the interpreter's share of trying one subspace
_FIRST_PROBE = 6  # up to this dimensionality, the search is no dearer than a probe


class Node(Protocol):
    """What an algorithm knows about a subspace that has clusters."""

    @property
    def objects(self) -> Labels:
        """The objects in its clusters."""


_Node = TypeVar("_Node", bound=Node)


class Search(Generic[_Node]):
    """Visit every subspace that has clusters, given that all its subsets then have some too.

    The search is depth first, so only one path is in memory. It takes later dimensions first:
    S + (j, k) then comes after both S + (j,) and S + (k,), and is tried only if both succeeded.

    Parameters
    ----------
    extend
        ``extend(node, dim, sibling)`` adds a dimension, or gives None if no cluster is left.
        Objects outside ``sibling`` cannot be in the new subspace's clusters.
    visit
        Is given each subspace, as rising dimensions, and its node.
    reports_all
        Whether every cluster met is part of the result, whose size can then be foreseen.
    """

    def __init__(
        self,
        extend: Callable[[_Node, int, _Node], _Node | None],
        visit: Callable[[Subspace, _Node], None],
        budget: Budget,
        *,
        reports_all: bool,
    ) -> None:
        self._extend = extend
        self._visit = visit
        self._budget = budget
        self._reports_all = reports_all

    def run(self, root: _Node, dims: Sequence[int]) -> None:
        """Search the subspaces of ``dims``, from the node of the empty subspace."""
        self._dims = dims
        self._visited = 0
        self._next_probe = 2**_FIRST_PROBE
        self._descend((), root, [(dim, root) for dim in reversed(dims)])

    def _descend(self, subspace: Subspace, node: _Node, tries: list[tuple[int, _Node]]) -> None:
        self._budget.spend(_STEPS_PER_TRY * len(tries))
        succeeded: list[tuple[int, _Node]] = []
        for dim, sibling in tries:
            child = self._extend(node, dim, sibling)
            if child is None:
                continue
            wider = (*subspace, dim)
            self._visit(wider, child)
            self._visited += 1
            if len(wider) >= _FIRST_PROBE and self._visited >= self._next_probe:
                self._probe(wider, child)
            self._budget.check_subspaces(self._visited)
            if succeeded:
                self._descend(wider, child, succeeded)
            succeeded.append((dim, child))

    def _probe(self, subspace: Subspace, node: _Node) -> None:
        """Add dimensions greedily: clusters in s of them prove clusters in 2^s − 1 subspaces.

        This ends most hopeless searches at their start.
        """
        self._next_probe = self._visited + max(self._visited // 4, 8 * len(self._dims))
        depth = len(subspace)
        for dim in self._dims:
            child = None if dim in subspace else self._extend(node, dim, node)
            if child is not None:
                node, depth = child, depth + 1
                subsets = 2**depth - 1
                if self._reports_all:
                    self._budget.check_result(subsets, subsets * len(node.objects), depth)
                self._budget.check_subspaces(subsets)
