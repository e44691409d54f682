"""A user's logo and templates. The results carry them, so that they render again anywhere."""

import base64
import mimetypes

from evalsheet.config import Config

MOST_LOGO_BYTES = 100_000


def read_logo(config: Config) -> str | None:
    if config.logo is None:
        return None
    path = config.folder / config.logo
    kind = mimetypes.guess_type(path)[0]
    if not path.is_file() or kind not in ("image/png", "image/jpeg", "image/svg+xml"):
        raise config.error(f"`logo`: no PNG, JPEG or SVG file {config.logo}.", "logo")
    if path.stat().st_size > MOST_LOGO_BYTES:
        raise config.error(f"`logo` may hold at most {MOST_LOGO_BYTES:,} bytes.", "logo")
    return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def read_templates(config: Config) -> dict[str, str]:
    if config.templates is None:
        return {}
    folder = config.folder / config.templates
    if not folder.is_dir():
        raise config.error(f"`templates`: no folder {config.templates}.", "templates")
    paths = sorted(
        p for p in folder.rglob("*") if p.suffix in (".html", ".css", ".md", ".xml", ".js")
    )
    try:
        return {p.relative_to(folder).as_posix(): p.read_text("utf-8-sig") for p in paths}
    except (OSError, UnicodeError) as error:
        raise config.error(f"`templates` must be UTF-8 text: {error}.", "templates") from error
