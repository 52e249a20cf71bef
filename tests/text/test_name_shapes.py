import os
import subprocess
import sys


def test_a_names_odds_are_the_same_in_every_process():
    """This one lies on a threshold, where the last bit of a sum decides how it is said."""
    code = "from vaak.text.name_shapes import indian_odds; print(indian_odds('elmira'))"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "1234"
    }
    assert len(printed) == 1
