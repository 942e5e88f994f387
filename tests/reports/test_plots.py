from itertools import product

import matplotlib
import pandas as pd
import pytest

from harborco.analysis.frames import as_factor, rates
from harborco.reports import style
from harborco.reports.figures import write_figure
from harborco.reports.parts import Figure
from harborco.reports.plots import rates_plot

pytestmark = pytest.mark.filterwarnings("error")


def cell_rates(personas=("none", r"$\frac{ 5$ 港"), models=("a", "_b")):
    persona, model = zip(*product(personas, models), strict=True)
    frame = pd.DataFrame({"persona": as_factor(persona), "model": as_factor(model)})
    return rates(frame.assign(won=[None, *(n % 2 for n in range(1, len(frame)))]), "won", ["persona", "model"])


def test_dots_stand_at_their_rates_in_their_rows():
    with style.house_style():
        figure = rates_plot(cell_rates(), ["persona"], series="model")
    first, second = figure.axes[0].lines
    assert first.get_xdata()[1] == 0 and list(second.get_xdata()) == [1, 1]
    assert list(second.get_ydata().round()) == [0, 1]
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "_b"]


def test_a_figure_is_written_at_column_width_with_its_fonts_and_odd_labels(tmp_path):
    before = dict(matplotlib.rcParams)
    width, _ = write_figure(Figure("rates", "", lambda: rates_plot(cell_rates(), ["persona"], "model")), tmp_path)
    pdf = (tmp_path / "rates.pdf").read_bytes()
    assert width == style.COLUMN and b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert {path.suffix for path in tmp_path.iterdir()} == {".pdf", ".svg", ".png"}
    assert dict(matplotlib.rcParams) == before


def test_many_series_all_look_different():
    looks = [style.series(number) for number in range(32)]
    assert len({(look.color, look.marker) for look in looks}) == 32
    assert len({(look.color, look.linestyle) for look in looks}) == 32
