"""A figure as PDF, SVG and PNG."""

from pathlib import Path

from harborco.reports.parts import Figure
from harborco.reports.style import house_style

# Without dates, the same data give the same bytes.
_METADATA: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def write_figure(figure: Figure, folder: Path) -> tuple[float, float]:
    """Returns its width and height in inches."""
    with house_style():
        drawn = figure.draw()
        drawn.draw_without_rendering()  # Laid out once, for all three formats.
        drawn.set_layout_engine(None)
        for extension, metadata in _METADATA.items():
            drawn.savefig(folder / f"{figure.name}.{extension}", metadata=metadata)
    return drawn.get_figwidth(), drawn.get_figheight()
