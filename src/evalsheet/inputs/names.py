"""Column names: how they are matched, and what other tools call each role."""

import re
import unicodedata

from evalsheet.config import Config

DEFAULTS = {"truth": "y_true", "prediction": "y_pred", "score": "y_score", "id": "id"}

TRUTH_NAMES = frozenset(
    "truth true true_label true_class true_y ground_truth gt gold gold_label actual actual_label "
    "actual_class indexedlabel target targets label labels label_value class obs observed "
    "outcome y y_test reference".split()
)
# A name does not say whether these hold labels or scores: the values do.
OUTPUT_NAMES = frozenset(
    "pred preds predict predicted prediction predictions pred_label pred_class predicted_label "
    "predictedlabel predicted_class prediction_label response y_hat yhat y_predicted output "
    "score scores prob probs proba probability probabilities y_prob y_proba y_pred_proba "
    "pred_prob pred_proba pred_score predicted_probability prediction_score confidence conf".split()
)
# Endings of names, in `words`.
CONFIDENCE_NAMES = ("confidence", "conf", "prediction_score")
SCORE_NAMES = tuple(
    "confidence conf score scores prob probs proba probability probabilities".split()
)
_ALSO_LABELS = {"true", "y", "gold"}


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text.lstrip("\ufeff").strip())


def folded(name: str) -> str:
    """A header as it is compared: without case, and with any separator as an underscore.

    >>> folded(" Y True"), folded(".pred_class")
    ('y_true', 'pred_class')
    """
    return re.sub(r"[\s_.\-]+", "_", tidy(name).strip('"').casefold()).lstrip("#").strip("_")


def words(name: str) -> str:
    """As `folded`, but with the words of a name in camel case set apart too.

    >>> words("pairID"), words("AnomalyScore")
    ('pair_id', 'anomaly_score')
    """
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))


def expected_names(config: Config) -> frozenset[str]:
    """Names that mark a row as the header."""
    names = {*DEFAULTS.values(), *TRUTH_NAMES, *OUTPUT_NAMES} - _ALSO_LABELS
    for model in config.predictions:
        for _, column in model.columns:
            names.update(column.values() if isinstance(column, dict) else [column or ""])
    return frozenset(map(folded, names)) - {""}
