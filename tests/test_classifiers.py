import warnings

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist
from sklearn.datasets import make_circles, make_classification
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from mien import classifiers as ours
from mien.classifiers import samples as samples_module
from mien.classifiers import svm_solvers, voting
from mien.classifiers.nearest import sparse_codes
from mien.classifiers.samples import Samples
from mien.splits.folds import stratified_folds


def problem(count, width, **options):
    options = {"n_informative": 6, "n_classes": 3, "random_state": 0} | options
    return make_classification(count, width, **options)


@pytest.fixture(params=["few", "many"])
def either_solver(request, monkeypatch):
    if request.param == "many":
        monkeypatch.setattr(samples_module, "FEW_IMAGES", 0)


@parametrize_with_checks(
    [getattr(ours, n)() for n in ours.__all__ if n not in ("Classifier", "Procrustes")]
)
def test_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("C", [0.01, 1, 100, 10_000])
@pytest.mark.parametrize(("count", "width"), [(150, 12), (150, 40), (30, 60)])
def test_every_svm_solver_reaches_liblinears_optimum(count, width, C, either_solver):
    X, y = problem(count, width, weights=[0.6, 0.25], flip_y=0.1)
    # As in a histogram, a few features hold most of the variance, and the mean is far from zero.
    X *= np.random.default_rng(0).permutation(1 / np.arange(1, width + 1))
    X = (X + 3).astype(np.float32)
    scaled = (X - X.mean(axis=0, dtype=float)) / np.sqrt(X.var(axis=0).sum())
    balance = len(y) / (3 * np.bincount(y)[y])
    theirs = LinearSVC(C=C, dual=False, tol=1e-8, max_iter=10**4).fit(scaled, y, balance)
    scores = ours.SVM(C).fit(X, y, calibrated=False).scores(Samples.of(X))
    assert np.abs(scores - theirs.decision_function(scaled)).mean() < 0.03


def test_an_svm_that_stops_short_says_so(monkeypatch, caplog, either_solver):
    monkeypatch.setattr(svm_solvers, "_MAX_STEPS", 2)
    monkeypatch.setattr(svm_solvers, "_MAX_SWEEPS", 2)
    with warnings.catch_warnings(action="ignore"):
        ours.SVM(1000).fit(*problem(400, 300))
    assert "stopped short" in caplog.text


def test_numpy_numbers_serve_as_parameters():
    search = GridSearchCV(ours.SVM(), {"C": np.array([1, 10])}, cv=2, error_score="raise")
    assert search.fit(*problem(60, 8, n_redundant=0)).best_params_["C"] in (1, 10)
    ours.Projected(ours.LDASpace(np.float32(0.3)), ours.NearestNeighbours(np.int64(2))).fit(
        *problem(60, 9)
    )


def test_the_kernel_svm_separates_rings_as_libsvm_does():
    X, y = make_circles(400, noise=0.1, factor=0.5, random_state=0)
    gamma = 1 / X[:200].var(axis=0).sum()
    mine, theirs, linear = (
        each.fit(X[:200], y[:200]).predict(X[200:])
        for each in (ours.KernelSVM(10, 1), SVC(C=10, gamma=gamma), ours.SVM())
    )
    assert np.mean(mine == theirs) > 0.97 and np.mean(linear == y[200:]) < 0.7


@pytest.mark.parametrize(
    "classifier", [ours.SVM(), ours.KernelSVM(), ours.Projected(), ours.Projected(ours.PCASpace(5))]
)
def test_a_fold_of_the_shared_gram_matrix_is_as_if_it_stood_alone(classifier):
    X, y = problem(90, 400)
    samples = Samples.of(X)
    shared = classifier.fit(samples[:60], y[:60]).predict_proba(samples[60:])
    assert np.allclose(shared, classifier.predict_proba(Samples.of(X[60:])), atol=1e-4)
    assert np.allclose(shared, classifier.fit(X[:60], y[:60]).predict_proba(X[60:]), atol=0.01)


def test_probabilities_are_calibrated(either_solver):
    X, y = problem(4000, 20, n_clusters_per_class=1, class_sep=0.8)
    chances = ours.SVM().fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    right, confidence = chances.argmax(axis=1) == y[1000:], chances.max(axis=1)
    for half in (confidence < np.median(confidence), confidence >= np.median(confidence)):
        assert abs(right[half].mean() - confidence[half].mean()) < 0.07


def test_the_svm_weighs_the_useful_part_up():
    X, y = problem(150, 8, n_clusters_per_class=1)
    noise = np.random.default_rng(0).normal(size=(150, 40))
    options = {"C": 1.0, "shares": (0.5, 0.1, 0.9)}
    assert ours.SVM(parts=(8, 40), **options).fit(np.hstack([X, noise]), y).share_ == 0.9
    assert ours.SVM(parts=(40, 8), **options).fit(np.hstack([noise, X]), y).share_ == 0.1


@pytest.mark.parametrize("shape", [(40, 120), (150, 12)])
def test_lda_agrees_with_the_textbook_eigenproblem(shape, either_solver):
    X, y = problem(*shape)
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])[y]
    within, between = np.cov((X - means).T, bias=True), np.cov(means.T, bias=True)
    shrunk = 0.7 * within + 0.3 * np.trace(within) / len(within) * np.eye(len(within))
    theirs = X @ eigh(between, shrunk)[1][:, -2:]
    assert np.allclose(
        pdist(ours.LDASpace(0.3).fit_transform(X, y)), pdist(theirs), rtol=1e-3, atol=1e-3
    )


def test_pca_agrees_with_scikit_learn(either_solver):
    X, _ = problem(50, 14)
    assert np.allclose(
        pdist(ours.PCASpace(4).fit_transform(X)), pdist(PCA(4).fit_transform(X)), atol=1e-3
    )


@pytest.mark.parametrize(
    ("mine", "theirs", "agreement"),
    [
        (ours.NearestNeighbours(1), KNeighborsClassifier(1), 1),
        (ours.QuadraticDiscriminant(0), QuadraticDiscriminantAnalysis(priors=[1 / 3] * 3), 0.97),
    ],
)
def test_plain_arrays_predict_as_scikit_learn_does(mine, theirs, agreement):
    X, y = problem(600, 8, n_redundant=0)
    answers = [model.fit(X[:400], y[:400]).predict(X[400:]) for model in (mine, theirs)]
    assert np.mean(answers[0] == answers[1]) >= agreement


def test_pca_finds_components_that_are_a_millionth_of_the_first():
    X = np.random.default_rng(0).normal(size=(40, 60)) * np.geomspace(1, 1e-30, 60)
    mine, theirs = (space.fit_transform(X) for space in (ours.PCASpace(7), PCA(7)))
    assert np.allclose(abs(mine) / mine.std(axis=0), abs(theirs) / theirs.std(axis=0), atol=1e-4)


@pytest.mark.parametrize("offset", [0, 1e4])
def test_distances_survive_in_the_gram_matrix_far_from_the_origin(offset):
    X = (np.random.default_rng(0).normal(size=(20, 300)) + offset).astype(np.float32)
    gram = Samples.of(X).parts[0].gram
    squares = gram.diagonal() + gram.diagonal()[:, None] - 2 * gram
    assert np.allclose(squares[np.triu_indices(20, 1)], pdist(X, "sqeuclidean"), rtol=1e-4)


def test_single_precision_bears_a_high_cost_on_contradictory_duplicates():
    X, y = problem(60, 200)
    X, y = np.vstack([X, X[:10]]).astype(np.float32), np.append(y, (y[:10] + 1) % 3)
    single, double = (
        ours.SVM(10_000).fit(each, y, calibrated=False).scores(Samples.of(each))
        for each in (X, X.astype(float))
    )
    assert np.abs(single - double).mean() < 0.01


@pytest.mark.parametrize("decimals", [0, 6])
def test_each_split_of_the_tree_is_as_pure_as_scikit_learns(decimals):
    def impurity(y, left):
        return sum(len(y[s]) - np.square(np.bincount(y[s])).sum() / s.sum() for s in (left, ~left))

    X, y = problem(120, 8)
    X = np.column_stack([X.round(decimals), np.ones(len(X))]).astype(np.float32)
    tree, rows = ours.DecisionTree().fit(X, y, calibrated=False), {0: np.arange(len(X))}
    for node in np.flatnonzero(tree.children_[:, 0] > 0):
        here, labels = X[rows[node]], y[rows[node]]
        left = here[:, tree.features_[node]] <= tree.thresholds_[node]
        theirs = DecisionTreeClassifier(max_depth=1).fit(here, labels).apply(here) == 1
        assert impurity(labels, left) == pytest.approx(impurity(labels, theirs))
        rows |= zip(tree.children_[node], (rows[node][left], rows[node][~left]), strict=True)
    assert tree.score(X, y) == 1


def test_a_tree_ends_where_equal_samples_have_different_classes():
    tree = ours.DecisionTree().fit(np.ones((12, 3)), np.arange(12) % 3 == 0)
    assert not tree.predict(np.zeros((2, 3))).any()


@pytest.mark.parametrize("shape", [(90, 12), (60, 200)])
def test_candidates_are_ranked_by_what_lda_would_answer(shape):
    X, y = problem(*shape)
    folds = stratified_folds(y, np.arange(len(y)), 5, 0)
    slow = [ours.Projected().fit(X[train], y[train]).predict(X[test]) for train, test in folds]
    points = voting._coordinates(Samples.of(X))
    assert np.array_equal(voting.nearest_centres(points, y, folds, shape[1]), np.concatenate(slow))


@pytest.mark.parametrize(("width", "sparsity"), [(3, 0.05), (40, 0.05), (40, 0.001)])
def test_sparse_codes_meet_the_conditions_of_the_optimum(width, sparsity):
    points = normalize(np.random.default_rng(0).normal(size=(70, width)))
    atoms, queries = points[:60], points[60:]
    codes = sparse_codes(atoms, queries, sparsity)
    pulls = (queries - codes @ atoms) @ atoms.T / (sparsity * abs(codes).sum(axis=1, keepdims=True))
    assert abs(pulls).max() < 1 + 1e-6 and np.allclose(
        pulls[codes != 0], np.sign(codes[codes != 0])
    )


def test_the_vote_keeps_the_best_candidates():
    X, y = problem(90, 8, n_clusters_per_class=1, class_sep=2)
    noise = np.random.default_rng(0).normal(size=(3, 90, 8))
    vote = ours.SpaceVote([8] * 6).fit(
        np.hstack([X, noise[0], X + noise[1], -X, noise[1], noise[2]]), y
    )
    assert vote.chosen_ == [0, 2, 3]


def test_a_majority_wins_and_else_the_smallest_summed_distance():
    class Fixed:
        def __init__(self, *distances):
            self.scores = lambda _: -np.array(distances, float)

    vote = ours.SpaceVote()
    vote.chosen_ = [0, 0, 0]
    vote.members_ = [
        Fixed([1, 2, 9], [1, 2, 9]),
        Fixed([1, 2, 9], [9, 1, 9]),
        Fixed([9, 1, 9], [9, 2, 1]),
    ]
    assert vote.scores(Samples.of(np.zeros((2, 1)))).argmax(axis=1).tolist() == [0, 1]


def test_procrustes_agrees_with_scipy_and_ignores_other_test_faces():
    X = np.random.default_rng(0).random((12, 30))
    step = ours.Procrustes(5, "rotation").fit(X[:8])
    assert np.allclose(
        step.transform(X[8:])[0], procrustes(step.consensus_, X[8].reshape(6, 5))[1].ravel()
    )
    step = ours.Procrustes(5).fit(X[:8])
    assert np.allclose(step.transform(3 * X[8:9] + 1), step.transform(X[8:])[:1])
