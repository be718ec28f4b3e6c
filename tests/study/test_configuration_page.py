from docs.generate_configuration import PAGE, page


def test_the_page_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "Run python docs/generate_configuration.py"
    assert "| None |" not in page()
