"""How numbers and lists are written, in messages and in every document."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping

DECIMALS = 3
_MOST_DECIMALS = 6
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufffe\uffff]")


def figure(value: float | None, decimals: int = DECIMALS) -> str:
    """A metric to three decimals, or to more where rounding would fake a 0 or a 1.

    >>> figure(0.85), figure(0.9996), figure(1), figure(0.99999999), figure(-0.00004)
    ('0.850', '0.9996', '1.000', '>0.999999', '−0.00004')
    """
    if value is None or math.isnan(value):
        return "undefined"
    if value < 0:
        return "−" + figure(-value, decimals)
    if value in (0, 1) or value > 1:
        return f"{abs(value):,.{decimals}f}"
    for digits in range(decimals, max(decimals, _MOST_DECIMALS) + 1):
        if round(value, digits) not in (0, 1):
            return f"{value:.{digits}f}"
    return ">0.999999" if value > 0.5 else "<0.000001"


def signed(value: float | None) -> str:
    """A difference, with its sign."""
    return f"+{figure(value)}" if value is not None and value > 0 else figure(value)


def percent(share: float) -> str:
    """A share in whole per cent, with decimals only where it is near none or all.

    >>> percent(0.95), percent(0.9996), percent(0.004), percent(0.975)
    ('95%', '99.96%', '0.4%', '97.5%')
    """
    digits = 1
    while 0 < share < 1 and round(100 * share, digits) in (0, 100) and digits < 10:
        digits += 1
    return f"{100 * share:.{digits}f}".rstrip("0").removesuffix(".") + "%"


def amount(value: float) -> str:
    """A count, which weights can make fractional."""
    return f"{value:,.0f}" if value == round(value) or value >= 1000 else f"{value:.4g}"


def counted(number: float, noun: str) -> str:
    """A number with its noun.

    >>> counted(1, "row"), counted(1200, "row"), counted(2, "class"), counted(3, "entity")
    ('1 row', '1,200 rows', '2 classes', '3 entities')
    """
    return f"{amount(number)} {noun if number == 1 else plural(noun)}"


def plural(noun: str) -> str:
    return noun + "es" if noun.endswith(("s", "x")) else re.sub("y$", "ie", noun) + "s"


def quoted(text: str, most: int = 60) -> str:
    """Someone's label or value, set off from the sentence around it."""
    return f"“{shortened(text, most)}”"


def shortened(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at the end.

    >>> shortened("checkpoints/run-a/epoch-12", 15)
    'checkpoin…ch-12'
    """
    tail = most // 3
    return text if len(text) <= most else f"{text[: most - tail - 1]}…{text[-tail:]}"


def listing(items: Iterable[str], most: int = 5, last: str = "and") -> str:
    """The first few of some things, as a phrase.

    >>> listing("abc"), listing("abcdefg", most=2)
    ('a, b and c', 'a, b and 5 more')
    """
    words = list(items)
    if len(words) > most:
        words, last = [*words[:most], f"{len(words) - most:,} more"], "and"
    return f" {last} ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def quoted_listing(items: Iterable[str], most: int = 5) -> str:
    return listing(map(quoted, items), most)


def suggestion(word: str, options: Iterable[str]) -> str:
    """What to say after refusing `word`: the nearest valid option, or else all of them."""
    valid = list(options)
    if near := difflib.get_close_matches(word.lower(), valid, n=1):
        return f"Did you mean {quoted(near[0])}?"
    return f"Choose from {listing(valid, most=30, last='or')}."


def slice_name(values: Mapping[str, str]) -> str:
    return ", ".join(f"{column} = {value or '(blank)'}" for column, value in values.items())


def printable(text: str) -> str:
    """Text without the control characters that break XML or steer a terminal."""
    return _CONTROLS.sub(" ", unicodedata.normalize("NFC", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def log_safe(text: str) -> str:
    """Text that a CI runner cannot take for one of its commands."""
    text = re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", printable(text))
    return re.sub(r"##(?=\w*\[)", "## ", text)
