"""The files of a kit, which `conquian kit` writes and a league's site publishes."""

from pathlib import Path

from conquian_arena.author.starter import python_starter
from conquian_arena.installing import release
from conquian_arena.kit.manual import manual
from conquian_arena.kit.package import package, package_name
from conquian_arena.league.drafts import drafted
from conquian_arena.league.folder import SETTINGS
from conquian_arena.league.settings import Settings, render_public
from conquian_arena.web.rendering import assets, render

_ASSETS = (
    *("site.css", "kit.css", "theme.js", "tile.svg", "bunting.svg"),
    *("bevan.woff2", "bevan-licence.txt"),
)


def kit_files(settings: Settings, title: str, *, on_site: bool = False) -> dict[str, bytes]:
    """Return the files by their paths. `on_site` adds links to the site that holds the kit."""
    shared = {
        "title": title,
        "settings": settings,
        "stamp": None,
        "on_site": on_site,
        "manual": manual(),
    }
    texts = {path.name: text for path, text in python_starter("mybot", settings).items()}
    texts[SETTINGS] = render_public(settings)
    texts["index.html"] = render("kit", "", package=package_name(), release=release(), **shared)
    for name in manual():
        texts[f"docs/{name}.html"] = render("kit-manual", "../", name=name, **shared)
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"static/{name}": assets()[name] for name in _ASSETS}
    return files | {package_name(): package()}


def write_kit(settings: Settings, title: str, out: Path) -> None:
    """Write a kit to a new or empty folder."""
    with drafted(out, "A kit", last="index.html") as draft:
        for name, data in kit_files(settings, title).items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(data)
    out.chmod((out / "docs").stat().st_mode)  # a draft is private, and a kit is for handing out
