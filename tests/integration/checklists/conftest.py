from tests.unit.checklists.conftest import make, visit  # noqa: F401
