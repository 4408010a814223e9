"""Writes the reference pages and the editors' schema from the code. Run it with `make docs`."""

from tools.docs.files import GENERATED, ROOT

for name, make in GENERATED.items():
    (ROOT / name).write_text(make(), encoding="utf-8")
    print(f"Wrote {name}")
