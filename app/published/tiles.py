"""The trodden paths layer, drawn as web map tiles."""

import io
from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage

from app.arrays import Floats, Ints
from app.mining.paths import GRID_ZOOM, Paths, cell_number, cell_position

MAX_ZOOM = 19
SIZE = 256
MARGIN = 4  # cells around a tile that reach into it
BLUR_CELLS = 0.55

# Red, green, blue and opacity for each wear. Mid-toned, to show on light and dark maps alike.
_COLOURS = [
    (226, 138, 60, 0),
    (226, 138, 60, 140),
    (235, 115, 42, 185),
    (238, 88, 40, 215),
    (234, 60, 52, 235),
    (226, 40, 70, 245),
]
_MOST_WORN = len(_COLOURS) - 1
_SHADES = 255 // _MOST_WORN  # from one wear to the next


def draw_tile(paths: Paths, zoom: int, x: int, y: int) -> bytes:
    """A PNG that is clear where nothing is published. Tiles join without seams."""
    level = min(zoom + 8, GRID_ZOOM)  # the grid of pixels, or of cells if those are larger
    side = 1 << (level - zoom)
    wear = _wear(paths, level, x * side - MARGIN, y * side - MARGIN, side + 2 * MARGIN)
    wear = wear.clip(max=_MOST_WORN)
    pixels = _enlarged(wear) if side < SIZE else wear[MARGIN:-MARGIN, MARGIN:-MARGIN]
    image = Image.fromarray((pixels * _SHADES).astype(np.uint8))
    image.putpalette(_palette(zoom), "RGBA")
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=1)
    return png.getvalue()


def _enlarged(wear: Ints) -> Floats:
    """Cells as smooth shapes with crisp edges, rather than as squares."""
    # GPS error spills a busy street into the cells beside it. Those give way to the street.
    thinned = wear - np.maximum(ndimage.maximum_filter(wear, 3) - wear.astype(float) - 1, 0)
    scale = SIZE / (len(wear) - 2 * MARGIN)
    apart = (np.arange(SIZE)[:, None] + 0.5) / scale - (np.arange(len(wear)) - MARGIN + 0.5)
    blur = np.exp(-0.5 * (apart / BLUR_CELLS) ** 2) * (abs(apart) < MARGIN - 1)
    blur /= blur.sum(axis=1, keepdims=True)
    smooth = blur @ thinned.clip(min=0) @ blur.T
    # Bands of one wear each, whose edges are about a pixel wide.
    band, into = np.divmod(smooth, 1)
    return np.asarray(band + (0.5 + (into - 0.35) * max(scale, 2)).clip(0, 1))


@cache
def _palette(zoom: int) -> bytes:
    """Close up, where a cell is wider than a street, the layer fades to let a base map through."""
    wear = np.arange(256) / _SHADES
    channels = [np.interp(wear, range(len(_COLOURS)), c) for c in zip(*_COLOURS, strict=True)]
    channels[3] *= np.interp(zoom, [13, 17], [1, 0.4])
    return np.column_stack(channels).astype(np.uint8).tobytes()


def _wear(paths: Paths, level: int, left: int, top: int, side: int) -> Ints:
    """A square of the grid that is 2**level wide. Each box has the wear of its most worn cell."""
    coarser = GRID_ZOOM - level
    wear = np.zeros((side, side), np.uint8)
    block = 1 << (side // 4).bit_length()
    for row in range(max(top // block, 0) * block, min(top + side, 1 << level), block):
        for column in range(left // block * block, left + side, block):
            first = cell_number(column % (1 << level), row) << 2 * coarser
            start, end = np.searchsorted(paths.cells, [first, first + (block**2 << 2 * coarser)])
            east, south = cell_position((paths.cells[start:end] - first) >> 2 * coarser)
            east, south = east + column - left, south + row - top
            inside = (east >= 0) & (east < side) & (south >= 0) & (south < side)
            np.maximum.at(wear, (south[inside], east[inside]), paths.wear[start:end][inside])
    return wear
