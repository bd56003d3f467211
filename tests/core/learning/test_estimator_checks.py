"""scikit-learn's own checks of what an estimator must do."""

import pytest
import sklearn
from sklearn.utils.estimator_checks import check_estimator

from patchword_core import TreeCRF

_CLASSES = "It passes classes such as 2 or 'one', where Y holds 1, 0 or -1 for each label."
_FLAT = "It passes or expects a flat y, where Y and the results have a column for each label."
_WORDING = "The input is refused, but not in scikit-learn's words."
EXPECTED_FAILURES = {
    "check_classifier_data_not_an_array": _CLASSES,
    "check_classifiers_classes": _CLASSES,
    "check_estimator_sparse_array": _CLASSES,
    "check_estimator_sparse_matrix": _CLASSES,
    "check_estimators_dtypes": _CLASSES,
    "check_fit2d_1feature": _CLASSES,
    "check_classifiers_one_label": _FLAT,
    "check_classifiers_train": _FLAT,
    "check_classifier_not_supporting_multiclass": _WORDING,
    "check_classifiers_regression_target": _WORDING,
    "check_requires_y_none": _WORDING,
}
# These pass or fail by the processor.
_ROUNDING = "It allows an error of 1e-7, where float32 products round differently by batch."
MAY_FAIL = {
    "check_methods_sample_order_invariance": _ROUNDING,
    "check_methods_subset_invariance": _ROUNDING,
}


@pytest.mark.skipif(
    sklearn.__version__.startswith("1.6."),
    reason="more of its checks pass classes other than 0 and 1",
)
@pytest.mark.filterwarnings("ignore")
def test_the_tree_crf_fails_only_the_checks_that_do_not_suit_a_multi_label_classifier():
    declared = EXPECTED_FAILURES | MAY_FAIL
    results = check_estimator(TreeCRF(), expected_failed_checks=declared, on_skip=None)
    failed = {result["check_name"] for result in results if result["status"] == "xfail"}
    assert failed - MAY_FAIL.keys() == EXPECTED_FAILURES.keys() & {
        result["check_name"] for result in results
    }
