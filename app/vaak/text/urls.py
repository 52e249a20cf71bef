"""What is worth saying of a URL: its host, and its path if a listener could remember it."""

import regex

_DOMAINS = "com|org|net|edu|gov|in|io|ai|co|app|dev|info|biz|me|ly|uk|us|np|bd|lk|sbi|bank|tv|xyz"
_LABEL = r"[A-Za-z\d][A-Za-z\d-]{0,62}+"
HOST = rf"(?:www(?:\.{_LABEL}){{2,5}}|(?:{_LABEL}\.){{1,5}}(?:{_DOMAINS})(?![\w-]|\.[a-z]))"
EMAIL = (
    r"(?<![\w.+-])[A-Za-z\d][A-Za-z\d._+-]{0,63}+"
    r"@[A-Za-z][A-Za-z\d-]{0,63}+(?:\.[A-Za-z\d-]{1,63}+){0,5}"
)
ADDRESS = regex.compile(rf"{EMAIL}|(?<![\w.-]){HOST}(?:/[A-Za-z\d-]{{1,30}}){{0,3}}")
_PARTS = regex.compile(r"<?(?:https?://)?(?:[^/@]*@)?(?P<host>[^/:?#>]*)(?P<rest>.*?)/?>?")
_SHORT_PATH = regex.compile(r"(?=.{0,25}\Z)(?:/[a-z]+(?:-[a-z]+)?){1,2}")


def worth_saying(url: str) -> slice:
    parts = _PARTS.fullmatch(url)
    assert parts
    last = "rest" if _SHORT_PATH.fullmatch(parts["rest"]) else "host"
    return slice(parts.start("host"), parts.end(last))
