"""Whether what was heard is what was meant."""

import pytest

from vaak.asr.compare import judge


@pytest.mark.parametrize(
    ("expected", "heard", "language", "status"),
    [
        ("It costs forty rupees, everyone.", "it costs Rs. 40 every one", "en", "passed"),
        ("It costs forty rupees.", "", "en", "failed"),
        ("ज़रा पाँच मिनट रुकिए।", "जरा 5 मिनट रुकिये", "hi", "passed"),
        ("It leaves at 6:30.", "It leaves at 6.30.", "en", "passed"),
        ("It weighs 6.30 kg.", "It weighs 6.30 kg.", "en", "passed"),
        ("थोड़ा धीरे बोलिए।", "तोरा दिरे बोलिये", "hi", "passed"),
        ("ধীরে ধীরে ঠিক কথা", "দিরে দিরে তিক কতা", "bn", "passed"),
        ("ज़रा पाँच मिनट रुकिए।", "जरा पाँच", "hi", "failed"),
        ("ਅੱਜ ਮੌਸਮ ਬਹੁਤ ਵਧੀਆ ਹੈ।", "अज्ज मौसम बहुत वधिया है", "pa", "passed"),
        ("ഇന്ന് നല്ല മഴയാണ്.", "आज हम बाज़ार जाएँगे", "ml", "failed"),
        ("ज़रा पाँच मिनट रुकिए।", "आज मौसम अच्छा है", "hi", "failed"),
        ("ज़रा पाँच मिनट रुकिए।", "ذرا پانچ منٹ رکیے", "hi", "not verified"),
        ("A long day. " * 15 + "And then we all went home.", "A long day. " * 15, "en", "failed"),
    ],
)
def test_what_counts_as_a_match(expected, heard, language, status):
    assert judge(expected, heard, language).status == status
