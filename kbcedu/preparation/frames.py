"""Any kind of matrix as a DataFrame of floats, with its names."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import check_array


def as_frame(X: Any) -> pd.DataFrame:
    """A pandas or polars frame, an array or a sparse matrix. Floats are not copied."""
    if hasattr(X, "obs_names"):  # not converted, since the callers differ in which way round X is
        raise ValueError(
            "X is an AnnData object: pass X.to_df().T to prepare (genes x samples), or X.to_df() "
            "to a Preparer or Signature (samples x genes)."
        )
    if hasattr(X, "get_columns"):  # polars has no index, so a first column of text has the names
        X = pd.DataFrame({column.name: column.to_numpy() for column in X.get_columns()})
        if X.shape[1] and X.dtypes.iloc[0].kind == "O":
            X = X.set_index(X.columns[0])
    axes = X.axes if isinstance(X, pd.DataFrame) else ()
    values = X.toarray() if issparse(X) else np.asarray(X)
    if values.dtype == object:
        values = np.where(pd.isna(values), np.nan, values)
    try:
        values = check_array(values, dtype=[np.float64, np.float32], ensure_all_finite=False)
    except ValueError as error:
        if values.dtype.kind not in "OUS":
            raise ValueError(f"X must be a matrix of real numbers. {error}") from None
        raise ValueError(
            f"X must hold only numbers ({error}). Move names to the index and drop "
            "annotations, or read the file with kbcedu.read_expression."
        ) from None
    return pd.DataFrame(values, *axes, copy=False)
