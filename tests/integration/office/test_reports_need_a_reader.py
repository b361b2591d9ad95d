"""Someone who may not read inspections is told so, and not told to widen the dates."""

import pytest

from holdfast.domain.errors import Refused
from holdfast.domain.records import Role
from holdfast.services.office.office_exports import ExportSelection, save_reports


def test_an_administrator_alone_is_told_which_role_saves_reports(town, tmp_path):
    admin = town.hire("Alba", Role.ADMIN)

    with pytest.raises(Refused, match="supervisor's role"):
        save_reports(admin.laptop, tmp_path / "reports", ExportSelection())
