"""A coarse alphabet, in which two ways to say a word of an Indian language can be compared.

It ignores stress, tone, the length of vowels (but not a/ə), ɳ/n, ɭ/ɻ/l, ʂ/ʃ, f/pʰ, z/ɟ, ts/c, r/ɽ,
the spelling of glides and of nasals before stops, and doubling before j, r or v. It keeps
aspiration, voicing, retroflex stops, other doubling and every vowel.
"""

import re
import unicodedata

V, C = "[aeiouəɛɔ]", "[^aeiouəɛɔ~ʰ]"
COMMON = [
    (r"\(.*?\)|r\.(?=h)", lambda m: "r" if m[0][0] == "r" else ""),
    ("r[\u0329\u0325]|ɻ\u030d", "ru"),
    ("ə\u032f|ᵊ", ""),
    ("(?<=[aeiouəɛɔɑʌ])\u0324", "ʰ"),
    ("m\u0303", "m"),
    ("ɽ\u0303", "n"),
    ("\u0303", "~"),
    ("[\u0300-\u036f◌ˈˌ.‿˥˦˧˨˩ˑʔʲ -]", ""),
    ("ʱ", "ʰ"),
    ("g|ɣ", "ɡ"),
    ("q", "k"),
    ("[tʈ][ʃɕ]|ʧ", "c"),
    ("[dɖ][ʒʑz]|ʤ|[zʑʒ]", "ɟ"),
    ("[ʂɕ]", "ʃ"),
    ("[fɸ]", "pʰ"),
    ("ɦ", "h"),
    ("[ɾɹɽ]", "r"),
    ("[ɭɻ]", "l"),
    ("[ɳɲ]", "n"),
    ("[ʋwβ]", "v"),
    ("[ɪɨ]", "i"),
    ("[ʊɯʉ]", "u"),
    ("ɑ", "a"),
    ("æ", "ɛ"),
    ("ɒ", "ɔ"),
    ("[ʌɐ]", "ə"),
]
MID = [("ɛ", "e"), ("ɔ", "o")]
DRAVIDIAN = [("a(?!ː)", "ə"), *MID, ("^j(?=[ei])|^v(?=[ou])", "")]
OWN = {
    "hi": [("x", "kʰ"), (f"(?<={C}{C})ə$", ""), ("[ɛe]h[ɛe]?(?!ː)|əhə?", "əh")],
    "pa": [("x", "kʰ"), ("ə$", "")],
    "bn": [
        (f"(?<={V})[ː~]+", ""),
        ("ə", "ɔ"),
        ("x", "kʰ"),
        ("ʈ", "T"),
        ("(?<=[aeoɔ])j$", "e"),
        (f"(?<=[aeoɔ])j(?={C})", "e"),
        (f"(?<={V})[jv](?={V})", ""),
    ],
    "mr": [("ts", "c"), *MID],
    "gu": [*MID, (f"({V}~?)ʰ", r"\1h")],
    "ne": [("ts", "c"), ("ʃ", "s"), *MID, ("v", "b")],
    "ta": [*DRAVIDIAN, ("ʈr", "tr"), ("^c", "s")],
    "te": [("ts", "c"), *DRAVIDIAN],
    "kn": DRAVIDIAN,
    "ml": DRAVIDIAN,
}
LAST = [
    (f"({C})(ʰ?)ː", r"\1\1\2"),
    ("ː", ""),
    (f"({C})ʰ\\1", r"\1\1"),
    ("(?<=[mnlrv])ʰ", "h"),
    ("tc", "cc"),
    (f"({C})\\1(?=ʰ?[jrv])", r"\1"),
    ("~(?=s)", "n"),
    ("ʷ", ""),
    ("[~nŋm](?=[pb])", "m"),
    ("[~nŋ](?=[kɡcɟʈTɖtd])", "n"),
    ("(?<=[mn])(.)~", r"\1"),
    ("~(?=[mn])", ""),
    (f"(?<={V})j(?!{V}|j)", "i"),
    (f"(?<={V})v(?!{V}|v)", "u"),
    (f"(?<=i)j(?={V})|(?<={V})j(?=[ie])", ""),
]


def coarse(sounds, code):
    sounds = unicodedata.normalize("NFD", sounds)
    if code == "ml":  # Its final half-u, however it is written.
        sounds = re.sub("[ɨə]\u0306|ɨ", "ə", sounds)
        # A Hindi voice has no ɲ, long ŋ or alveolar stop, so the nearest sounds count.
        sounds = re.sub("ɲ[ɲː]?(?=[aeiouɐəäʌ])", "nj", sounds)
        sounds = re.sub("ŋ[ŋː]", "ŋɡ", sounds)
    if code == "pa":  # Its lexicon writes the release of a consonant.
        sounds = re.sub("[əɪ]\u0306", "", sounds)
    for pattern, replacement in COMMON + OWN[code] + LAST:
        sounds = re.sub(pattern, replacement, sounds)
    return sounds
