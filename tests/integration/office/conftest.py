import pytest

from tests.support.commands import Terminal

SITES = """\
Licence,Business name,Address,Risk,District
007,Café Zoë,1 Rue Haute,High,North
008,Harbour Grill,2 Quay Road,Low,South
009,,,Low,North
"""
HISTORY = """\
Licence,Business name,Address,Inspection date,Result,Violations
007,Café Zoë,1 Rue Haute,2024-03-14,Fail,3. HANDS - Comments: No soap | 38. PESTS
007,Café Zoë,1 Rue Haute,2024-04-15,Pass,
011,Mill Bakery,9 Mill Lane,2024-05-16,Pass w/ Conditions,12. FLOORS
011,Mill Bakery,9 Mill Lane,some day,Pass,
"""


@pytest.fixture
def ada(town):
    """The admin's shell."""
    return Terminal(town.admin.home.path, "Ada")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save
