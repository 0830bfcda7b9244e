"""Nine cancer classification sets."""

import numpy as np
import pandas as pd

from kbcedu.datasets.dataset import Dataset, read_embedded

CANCER_SETS = {
    "leukemia": "Acute lymphoblastic and myeloid leukemia (Golub et al. 1999).",
    "dlbcl": "Diffuse large B-cell and follicular lymphoma (Shipp et al. 2002).",
    "brain": "Four kinds of brain tumour, and normal cerebellum (Pomeroy et al. 2002).",
    "lung": "Four kinds of lung cancer, and normal lung (Bhattacharjee et al. 2001).",
    "colon": "Colon tumours and normal colon (Alon et al. 1999).",
    "srbct": "Four small round blue cell tumours of childhood (Khan et al. 2001).",
    "prostate": "Prostate tumours and normal prostate (Singh et al. 2002).",
    "lymphoma": "Three lymphoid malignancies (Alizadeh et al. 2000).",
    "nci60": "Cancer cell lines from eight tissues (Ross et al. 2000).",
}
_STORED_AS_LOGS = {"prostate", "lymphoma", "nci60"}
_WITH_TITLES = {"leukemia", "srbct"}


def load_cancer(name: str, *, raw: bool = False) -> Dataset:
    """One of `CANCER_SETS`: samples x genes on a log scale, with each sample's class.

    Sets published as intensities or ratios get log2, unless `raw` is true.

    >>> load_cancer("leukemia").X.shape
    (72, 1868)
    """
    if name not in CANCER_SETS:
        raise ValueError(f"No cancer set is called {name!r}. Choose from {', '.join(CANCER_SETS)}.")
    X = read_embedded(f"{name}.tsv.gz").astype(float).T.rename_axis(index="sample")
    if not raw and name not in _STORED_AS_LOGS:
        X = np.log2(X)
    y = read_embedded(f"{name}_classes.tsv")["class"]
    titles = pd.Series(dtype=str)
    if name in _WITH_TITLES:
        titles = read_embedded(f"{name}_titles.tsv.gz")["title"]
    return Dataset(X, y, CANCER_SETS[name], gene_titles=titles)
