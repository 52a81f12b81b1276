from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from sqlalchemy import select

from app.packing import pack, unpack
from app.store.bulk import copy_in, read_frame
from app.store.database import transaction
from app.store.tables import users


@dataclass
class Inner:
    words: list[str]


@dataclass
class Outer:
    array: np.ndarray
    matrix: sparse.csr_array
    frame: pl.DataFrame
    inner: Inner | None
    nothing: Inner | None


def test_a_model_comes_back_whole():
    model = Outer(
        np.arange(6, dtype=np.int16).reshape(2, 3),
        sparse.csr_array([[0, 2.5]]),
        pl.DataFrame({"name": ["故宫", None]}),
        Inner(["a"]),
        None,
    )
    back = unpack(Outer, pack(model))
    assert back.array.dtype == np.int16
    assert back.array.tolist() == model.array.tolist()
    assert back.matrix.toarray().tolist() == [[0, 2.5]]
    assert back.frame.equals(model.frame)
    assert (back.inner, back.nothing) == (Inner(["a"]), None)


def test_awkward_text_survives_a_bulk_copy(database):
    names = ["", "\\.", "\\N", 'a "b", c', "two\r\nlines", " padded ", "007", "NULL", "100%s"]
    with transaction() as connection:
        copy_in(connection, users, pl.DataFrame({"name": names}))
        query = select(users.c.name, users.c.public_name).order_by(users.c.id)
        back = read_frame(connection, query, pl.Schema({"name": pl.String, "shown": pl.String}))
    assert back.rows() == [(name, None) for name in names]
