"""The papers' experiments, with their published settings and filters, on any dataset."""

from .fu_niu import FU_NIU
from .li_tuzhilin import LI_TUZHILIN

PAPERS = {"fu-niu": FU_NIU, "li-tuzhilin": LI_TUZHILIN}
