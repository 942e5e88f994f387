"""Saves a figure as PDF, SVG and PNG."""

from pathlib import Path
from typing import Any

from harborco.reports.style import house_style

# Without dates, the same data give the same bytes. Packing a PNG harder takes twice as long, and gains little.
_OPTIONS: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "svg": {"metadata": {"Date": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}


def save_figure(drawn: Any, stem: Path) -> tuple[float, float]:
    """Save a figure in every format, and return its width and height in inches."""
    with house_style():
        drawn.get_layout_engine().execute(drawn)  # Laid out once, for all three formats.
        drawn.set_layout_engine(None)
        for extension, options in _OPTIONS.items():
            drawn.savefig(f"{stem}.{extension}", **options)
    return drawn.get_figwidth(), drawn.get_figheight()
