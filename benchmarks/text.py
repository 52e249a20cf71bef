"""The front end's time for 1,000 characters, on ordinary and hostile text of two lengths."""

import time

from tests.support.planning import segments

KINDS = {
    "English": "Dr. Rao paid Rs. 2,500 for the **two** books, and walked home along the river. ",
    "Hindi": "डॉ. सेन ने किताबों के लिए ₹1,250.50 दिए और नदी के किनारे टहलते हुए घर लौट आए। ",
    **{
        repr(unit): unit
        for unit in (
            "a <b> ",
            "<think>",
            "[1] ",
            " `<",
            "7",
            ".",
            "<",
            "a",
            "\n",
            "क्",
            "<!--",
            "](",
            "<a ",
            "1 ",
            "1.",
            "1-",
            "a. ",
            " *1",
            " ==a",
            "\nA b: ",
        )
    },
}


def milliseconds_a_thousand(unit, length):
    text, times = (unit * length)[:length], []
    for _ in range(3):
        started = time.perf_counter()
        segments(text, "hi")
        times.append(time.perf_counter() - started)
    return 1e6 * sorted(times)[1] / length


if __name__ == "__main__":
    print(f"{'':10}{'5,000':>8}{'50,000':>8}")
    for name, unit in KINDS.items():
        print(
            f"{name:10}"
            + "".join(f"{milliseconds_a_thousand(unit, n):8.1f}" for n in (5_000, 50_000))
        )
