"""`make refit`: rewrites the machines' and the radios' fitted constants from the reference data."""

import sys

from devices.catalogue import entries
from tools.refit.files import refitted, text_of
from tools.refit.language.files import refitted_language
from tools.refit.links import refitted_links
from tools.refit.reference import SHARED
from tools.refit.servers import refitted_servers
from tools.refit.wearables import refitted_wearables

if not SHARED.is_dir():
    sys.exit(f"the reference data is not in {SHARED}")
# The rates of language models come after the machines', as some are derived from those.
PARTS = {
    "machines": ("machines", refitted),
    "servers": ("machines", refitted_servers),
    "language": ("machines", refitted_language),
    "wearables": ("machines", refitted_wearables),
    "links": ("links", refitted_links),
}
for part in sys.argv[1:] or PARTS:
    shelf, refit = PARTS[part]
    folder = next(iter(entries(shelf).values())).parent
    for name, tree in refit(SHARED).items():
        path = folder / f"{name}.yaml"
        text = text_of(tree)
        print(
            f"{name}: {'unchanged' if path.exists() and text == path.read_text() else 'rewritten'}"
        )
        path.write_text(text)
