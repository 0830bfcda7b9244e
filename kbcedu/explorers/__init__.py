"""Live pictures for notebooks. Each opens in one line, on any matrix."""

from kbcedu.explorers.biclusters import explore_contest, explore_kbc_and_scad, explore_steps
from kbcedu.explorers.clock import explore_clock
from kbcedu.explorers.explorer import Explorer
from kbcedu.explorers.memberships import explore_memberships
from kbcedu.explorers.selection import explore_genes, explore_kernel
from kbcedu.explorers.upload import explore_upload

__all__ = [
    "Explorer",
    "explore_clock",
    "explore_contest",
    "explore_genes",
    "explore_kbc_and_scad",
    "explore_kernel",
    "explore_memberships",
    "explore_steps",
    "explore_upload",
]
