import os
import subprocess
import sys


def test_a_names_odds_are_the_same_in_every_process():
    """These two lie on a threshold, where the last bit of a sum decides how they are said."""
    code = (
        "from vaak.text.name_shapes import letter_runs, log_odds, surroundings;"
        "print(log_odds('indian', letter_runs('elmira')),"
        " log_odds('long', surroundings('shakira', 2)))"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "1234"
    }
    assert len(printed) == 1
