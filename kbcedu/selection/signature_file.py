"""signature.json: a fitted `Signature` as readable text, and back."""

import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.selection.alignment import Reference
from kbcedu.selection.calibration import Calibration
from kbcedu.selection.discriminant import ShrunkenLDA
from kbcedu.selection.similarity import Similarity

FILE_NAME, FORMAT = "signature.json", 2
MODEL_ARRAYS = ("classes", "priors", "centers", "covariance", "deviations")
MAX_DISTANCE = 3.0  # standard deviations a gene; a cohort that far away is refused


def find_signature_file(path: str | os.PathLike[str]) -> Path:
    """The file that `path` is, or the signature in that directory."""
    given = Path(path).expanduser()
    if not given.exists():
        raise FileNotFoundError(f"There is no {given}. Name a directory that kbcedu select wrote.")
    if given.is_dir() and not (given / FILE_NAME).exists():
        raise FileNotFoundError(
            f"{given} holds no {FILE_NAME}. kbcedu select writes one where it can measure an "
            "accuracy. For a result of kbcedu bicluster, use kbcedu score."
        )
    return given / FILE_NAME if given.is_dir() else given


def encode_signature(signature: Any) -> str:
    """All that a fitted signature needs to classify, as JSON."""
    reference = asdict(signature.reference_)
    reference["levels"] = {str(gene): level for gene, level in signature.reference_.levels.items()}
    model = {name: getattr(signature.model_, f"{name}_").tolist() for name in MODEL_ARRAYS}
    content = {
        "format": FORMAT,
        "about": signature.about_,
        "genes": signature.genes_.map(str).tolist(),
        "model": model | signature.model_.calibration_._asdict(),
        "least_correlation": signature.similarity_.min_correlation,
        "usual_distance": signature.usual_distance_,
        "unnamed_genes": signature.unnamed_genes_,
        "reference": reference,
        "axes": signature.similarity_.axes,
    }
    return json.dumps(content, indent=1, ensure_ascii=False, default=str)


def read_signature[Estimator](signature: Estimator, path: str | os.PathLike[str]) -> Estimator:
    """Give an unfitted signature the fit that this file or directory holds, in format 1 or 2."""
    import jsonschema  # slow to load, and only needed here

    file = find_signature_file(path)
    schema = json.loads(Path(__file__).with_name("signature.schema.json").read_bytes())
    try:
        content = json.loads(file.read_bytes())
        jsonschema.Draft202012Validator(schema).validate(content)
        _restore_fit(signature, content)
    except jsonschema.ValidationError as error:
        key = error.json_path.lstrip("$.") or "the file"
        cause = re.sub(r"^[\[{].{60,}[\]}] ", "it ", error.message)  # omit a long value
        hint = " A newer kbcedu may read it." * (key == "format")
        raise ValueError(f"{file} cannot be used as a signature: {key}: {cause}.{hint}") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"{file} cannot be used as a signature: {error}.") from None
    return signature


def _restore_fit(signature: Any, content: dict[str, Any]) -> None:
    stored, model = content["model"], ShrunkenLDA()
    for name in stored.keys() & MODEL_ARRAYS:
        setattr(model, f"{name}_", np.array(stored[name], None if name == "classes" else float))
    model.calibration_ = Calibration(stored["temperature"], stored.get("prior_weight", 0.0))
    levels = pd.Series(content["reference"]["levels"], dtype=float)
    signature.reference_ = Reference(**content["reference"] | {"levels": levels})
    signature.genes_, signature.model_ = pd.Index(content["genes"]), model
    signature.similarity_ = Similarity(content["least_correlation"], content["axes"])
    signature.usual_distance_ = content.get("usual_distance", MAX_DISTANCE)
    signature.about_, signature.unnamed_genes_ = content["about"], content["unnamed_genes"]
    signature.n_genes = len(signature.genes_)
    _check_consistency(signature)
    if "deviations" not in stored:
        model.deviations_ = np.sqrt(model.compute_total_covariance().diagonal())


def _check_consistency(signature: Any) -> None:
    """What the schema cannot express: shapes that must agree, and finite numbers."""
    model, reference, similarity = signature.model_, signature.reference_, signature.similarity_
    n_classes, n_genes = len(model.classes_), len(signature.genes_)
    deviations = getattr(model, "deviations_", np.ones(n_genes))
    arrays = [model.priors_, model.centers_, model.covariance_, deviations]
    shapes = [(n_classes,), (n_classes, n_genes), (n_genes, n_genes), (n_genes,)]
    if [array.shape for array in arrays] != shapes:
        raise ValueError("its model does not fit its genes and classes")
    by_gene = [reference.kept, reference.units or reference.kept, *similarity.axes]
    if (
        not signature.genes_.isin(reference.kept.index).all()
        or any(len(values) != reference.n_kept for values in by_gene)
        or max([0, *reference.censored, *reference.stable_genes]) >= reference.n_kept
    ):
        raise ValueError("its reference does not fit its genes")
    limits = [signature.usual_distance_, similarity.min_correlation, reference.floor]
    numbers = [*arrays, *by_gene, reference.levels, model.calibration_, limits]
    if not all(np.isfinite(np.asarray(values, float)).all() for values in numbers):
        raise ValueError("some of its numbers are not finite")
    is_symmetric = np.allclose(model.covariance_, model.covariance_.T)
    if not is_symmetric or np.linalg.eigvalsh(model.covariance_).min() <= 0:
        raise ValueError("its covariance is not symmetric and positive definite")
