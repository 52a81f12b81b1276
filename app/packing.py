"""Models to bytes and back, without pickle: a zip of NumPy, Arrow and JSON members.

A model is a dataclass whose fields are arrays, sparse matrices, frames, series, JSON values,
or further dataclasses, each of which may be optional.
"""

import dataclasses
import io
import zipfile
from typing import Any, get_args, get_type_hints

import numpy as np
import orjson
import polars as pl
from scipy import sparse


def pack(model: Any) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for field in dataclasses.fields(model):
            kind, data = _encode(getattr(model, field.name))
            archive.writestr(zipfile.ZipInfo(f"{field.name}.{kind}"), data)  # undated
    return packed.getvalue()


def unpack[Model](model: type[Model], data: bytes) -> Model:
    hints = get_type_hints(model)
    fields = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            name, kind = member.split(".")
            fields[name] = _decode(kind, archive.read(member), hints[name])
    return model(**fields)


def _encode(value: Any) -> tuple[str, bytes]:
    out = io.BytesIO()
    match value:
        case np.ndarray():
            np.save(out, value, allow_pickle=False)
            return "npy", out.getvalue()
        case sparse.csr_array():
            sparse.save_npz(out, value, compressed=False)
            return "npz", out.getvalue()
        case pl.DataFrame():
            value.write_ipc(out, compression="lz4")
            return "arrow", out.getvalue()
        case pl.Series():
            return "series", _encode(value.to_frame())[1]
        case _ if dataclasses.is_dataclass(value):
            return "zip", pack(value)
        case _:
            return "json", orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def _decode(kind: str, data: bytes, hint: Any) -> Any:
    match kind:
        case "npy":
            return np.load(io.BytesIO(data))
        case "npz":
            return sparse.load_npz(io.BytesIO(data))
        case "arrow":
            return pl.read_ipc(data)
        case "series":
            return pl.read_ipc(data).to_series()
        case "zip":
            return unpack(next(iter(get_args(hint)), hint), data)
        case _:
            return orjson.loads(data)
