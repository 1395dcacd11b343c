import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline

from tonebook import InputError, cluster

CLOUD = np.random.default_rng(0).normal(size=(300, 3))
TRUTH = np.arange(300) % 4
PLANTED = CLOUD + 20 * np.array([[0, 0, 0], [1, 2, 0], [2, 0, 2], [3, 2, 2]])[TRUTH]
ESTIMATORS = [None, GaussianMixture(), AgglomerativeClustering(), DBSCAN(eps=5), make_pipeline(PCA(2), KMeans())]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: type(each).__name__)
def test_any_clusterer_finds_planted_clusters_and_their_number(estimator):
    found = cluster(pd.DataFrame(PLANTED), clusters=range(2, 7), estimator=estimator, clip=0)
    assert found.labels.tolist() == TRUTH.tolist()
    assert found.choice.query("chosen")["silhouette"].item() == pytest.approx(silhouette_score(PLANTED, TRUTH))


def test_real_clusters_are_stabler_than_cuts_through_a_cloud():
    speakers = [f"s{row // 10}" for row in range(300)]
    real, cuts = (
        cluster(rows, clusters=4).stability(speakers, resamples=8).median().item() for rows in (PLANTED, CLOUD)
    )
    assert real == 1 and cuts < 0.8


def test_a_stray_row_is_noise_or_joins_a_cluster_but_never_forms_one():
    rows = np.vstack([PLANTED, [5000, 0, 0]])
    assert cluster(rows, clusters=4).labels[:-1].tolist() == TRUTH.tolist()
    assert cluster(rows, estimator=DBSCAN(eps=5), clip=0).labels.tolist() == [*TRUTH, -1]


@pytest.mark.parametrize(
    ("rows", "message"), [(CLOUD[:12], "12 rows do not give 3"), ([], "0 rows"), ([1, np.nan] * 20, "20 lack a value")]
)
def test_rows_that_cannot_be_clustered_are_explained(rows, message):
    with pytest.raises(InputError, match=message):
        cluster(rows)
