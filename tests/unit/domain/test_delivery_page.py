from scripts.write_delivery_tables import PAGE, with_current_tables


def test_the_manual_shows_the_policies_and_states_that_the_code_has():
    page = PAGE.read_text(encoding="utf-8")

    assert page == with_current_tables(page), "Run: python scripts/write_delivery_tables.py"
