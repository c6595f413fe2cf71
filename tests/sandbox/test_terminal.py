def test_a_room_names_no_terminal(rooms, monkeypatch):
    """As in CI. With TERM=dumb, Node's readline ignores keys, and projects' tests of their prompts fail."""
    monkeypatch.setenv("TERM", "xterm")

    assert rooms.output("printenv TERM || echo none") == "none\n"
