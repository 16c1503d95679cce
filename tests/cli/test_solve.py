import pytest
from terminal import in_process


@pytest.mark.slow
def test_solve_gives_the_first_players_chance_and_when_to_hold():
    lines = in_process("solve").stdout.splitlines()
    assert "45.6420%" in lines[1]
    assert lines[5].split()[:2] == ["0|", "21"]


def test_solve_gives_one_table_where_the_seat_does_not_matter():
    piglet = in_process("solve", "--variant", "piglet", "--target", 2).stdout
    assert "57.1429%" in piglet
    assert piglet.endswith("   0|    2    2\n   1|    1    1\n")
