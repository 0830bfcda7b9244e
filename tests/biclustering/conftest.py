import pytest

from kbcedu import prepare
from kbcedu.biclustering.findings import find_biclusters, make_biclusterer


@pytest.fixture(scope="session")
def find_in_raw():
    """`find_biclusters` on a raw matrix, prepared as the command prepares it."""

    def prepare_and_find(raw, *arguments, **options):
        standardize = make_biclusterer(*arguments, **options).expects_standardized
        X = prepare(raw, standardize=standardize, verbose=False)
        return find_biclusters(X, *arguments, **options)

    return prepare_and_find
