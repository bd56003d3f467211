from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import logsumexp, softmax
from sklearn.metrics import mutual_info_score

from patchword_core.learning.words import tree_crf
from patchword_core.learning.words.inference import expectations, is_forest, marginals, most_likely

seeds = st.integers(0, 2**32 - 1)


@st.composite
def forests(draw):
    words, rng = draw(st.integers(1, 8)), np.random.default_rng(draw(seeds))
    names = rng.permutation(words)
    parents = [draw(st.integers(-1, word - 1)) for word in range(words)]
    pairs = [rng.permutation(names[[child, up]]) for child, up in enumerate(parents) if up >= 0]
    edges = rng.permutation(np.array(pairs, int).reshape(-1, 2))
    return edges, rng.normal(0, 3, (2, words)), rng.normal(0, 4, (2, len(edges)))


def enumerate_all(edges, node, edge, fixed=None):
    states = np.array(list(product((0, 1), repeat=node.shape[1])))
    both = states[:, edges[:, 0]] * states[:, edges[:, 1]]
    energy = node @ states.T + edge @ both.T
    if fixed is not None:
        energy[((fixed[:, None] != states) & (fixed[:, None] >= 0)).any(axis=2)] = -np.inf
    return states, both, energy


@given(forests())
def test_max_product_and_sum_product_equal_brute_force(forest):
    states, both, energy = enumerate_all(*forest)
    chances = softmax(energy, axis=1)
    assert (most_likely(*forest) == states[energy.argmax(axis=1)]).all()
    assert marginals(*forest) == pytest.approx(chances @ states, abs=1e-9)
    log_partition, _, pairs = expectations(*forest)
    assert log_partition == pytest.approx(logsumexp(energy, axis=1))
    assert pairs == pytest.approx(chances @ both, abs=1e-9)


@given(forests(), seeds)
def test_inference_with_fixed_words_equals_brute_force(forest, seed):
    fixed = np.random.default_rng(seed).choice([-1, -1, 0, 1], forest[1].shape)
    states, _, energy = enumerate_all(*forest, fixed)
    assert (most_likely(*forest, fixed) == states[energy.argmax(axis=1)]).all()
    assert marginals(*forest, fixed) == pytest.approx(softmax(energy, axis=1) @ states, abs=1e-9)


def test_loopy_inference_is_close_on_a_graph_with_loops():
    rng = np.random.default_rng(0)
    edges = np.array([[0, 1], [1, 2], [2, 0], [2, 3], [3, 0]])
    graph = edges, rng.normal(0, 2, (30, 5)), rng.normal(0, 1, (30, 5))
    states, _, energy = enumerate_all(*graph)
    assert not is_forest(edges, 5)
    assert marginals(*graph) == pytest.approx(softmax(energy, axis=1) @ states, abs=0.02)
    assert (most_likely(*graph) == states[energy.argmax(axis=1)]).mean() > 0.97


@given(seeds, st.integers(2, 12))
def test_the_spanning_tree_weighs_as_much_as_scipys(seed, words):
    counts = tree_crf.cooccurrence_counts(
        np.random.default_rng(seed).random((15, words)) < 0.2, np.ones(15)
    )
    weights = tree_crf.normalized_cooccurrence(counts)
    edges = tree_crf.spanning_forest(tree_crf.ranked_pairs(weights, counts), words)
    assert is_forest(edges, words)
    expected = -minimum_spanning_tree(-np.triu(weights, 1)).sum()
    assert weights[edges[:, 0], edges[:, 1]].sum() == pytest.approx(expected)


def test_cooccurrence_favours_the_rarer_word_as_in_the_papers_example():
    people_dogs_cars = np.array([[100, 15, 10], [15, 80, 0], [10, 0, 20]])
    weights = tree_crf.normalized_cooccurrence(people_dogs_cars)
    assert weights[0, 1:].tolist() == [15 / 80, 10 / 20]
    assert tree_crf.ranked_pairs(weights, people_dogs_cars).tolist() == [[0, 2], [0, 1]]


def test_mutual_information_equals_scikit_learns():
    present = np.random.default_rng(1).random((40, 5)) < [0, 0.2, 0.5, 0.7, 1]
    expected = [[mutual_info_score(a, b) for a in present.T] for b in present.T]
    found = tree_crf.mutual_information(tree_crf.cooccurrence_counts(present, np.ones(40)), 40)
    assert found == pytest.approx(np.array(expected), abs=1e-9)
