"""Find installed fonts for the characters that matplotlib's own font lacks."""

import contextlib
from functools import cache
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font

DEFAULT = "DejaVu Sans"


def families_for(text: str) -> list[str]:
    return _search(text)[0]


def missing_glyphs(text: str) -> str:
    return _search(text)[1]


@cache
def _search(text: str) -> tuple[list[str], str]:
    families, lacking = [DEFAULT], {char for char in text if char.isprintable()}
    lacking -= _covered(str(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")), lacking)
    if not lacking:
        return families, ""
    for path in _installed():
        if found := _covered(path, lacking):
            # By path, since matplotlib's cache misses fonts that were installed after it was made.
            font_manager.fontManager.addfont(path)
            families.append(FT2Font(path).family_name)
            if not (lacking := lacking - found):
                break
    return families, "".join(sorted(lacking))


def _covered(path: str, characters: set[str]) -> set[str]:
    with contextlib.suppress(OSError, RuntimeError):  # a broken font covers nothing
        if (font := FT2Font(path)).scalable:
            return {char for char in characters if font.get_char_index(ord(char))}
    return set()


@cache
def _installed() -> list[str]:
    """Plain sans-serif faces first, and in the same order on every run."""

    def rank(path: str) -> tuple[bool, bool, str]:
        return "sans" not in path.lower(), "regular" not in path.lower(), path

    return sorted(font_manager.findSystemFonts(), key=rank)
