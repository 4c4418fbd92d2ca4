def test_version(user):
    result = user.warpmend("--version")
    assert result.returncode == 0
    assert result.stdout.startswith("warpmend 0.")


def test_bad_usage_is_status_2_and_stays_text(user):
    result = user.warpmend("\x1b[31mbogus")
    assert result.returncode == 2
    assert "\\x1b[31mbogus" in result.stderr


def test_a_command_without_its_dashes_is_told_where_it_goes(user):
    result = user.warpmend("trace", "python", "-m", "train")
    assert (result.returncode, "goes after --" in result.stderr) == (2, True)
    assert "goes after --" not in user.warpmend("explain", "-m").stderr


def test_an_empty_value_leaves_the_next_option_alone(user):
    (user.folder / "m.c").write_text("#ifdef BREAK\n#error broken\n#endif\nint main() {}\n")
    status, report = user.report("bisect", "--good-flags=", "--bad-flags=-DBREAK", "--build", "cc m.c")
    assert (status, report["outcome"]) == (0, "found")
    assert user.warpmend("explain", "--cuda=", "--json", input="step 1\n").stdout.startswith("{")
    assert 'not ""' in user.warpmend("trace", "--second-run=", "--json", "--", "true").stderr


def test_values_and_the_users_own_command_stay_as_they_are(user, simulated):
    assert 'not "--host="' in user.warpmend("explain", "--cuda", "--host=", input="step 1\n").stderr
    result = user.warpmend("trace", "--", "printf", "[%s]", "--kernel=", "[a,b]", "")
    assert result.stdout.startswith("[--kernel=][[a,b]][]")
