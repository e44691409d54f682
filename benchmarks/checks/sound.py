"""Sound evaluations: the model has none of the pitfalls, so any warning is a false alarm."""

from dataclasses import replace

import numpy as np

from benchmarks.checks.data import (
    MULTILABEL,
    Binary,
    any_domain,
    config,
    labelled,
    multiclass,
    multilabel,
    multilabel_labels,
    optimum,
    paired,
    rivals,
    scenario,
    sliced,
    with_slices,
)

SOUND = {}


@scenario(SOUND, "The default threshold, in three domains")
def default_threshold(random):
    model, domain = Binary.sound(random), any_domain(random)
    if domain == "medical_screening" and model.prevalence > 0.3:
        # Always saying yes has an F2 of up to 0.83 here, which only a strong model beats.
        model = replace(model, separation=model.separation + 1.5)
    return sliced(random, model.draw(random), domain=domain)


@scenario(SOUND, "A round threshold, typed or implied by labels")
def round_threshold(random):
    test, threshold = Binary.sound(random).draw(random), random.choice([0.3, 0.35, 0.4, 0.6])
    if random.random() < 0.5:
        return sliced(random, test, threshold=threshold)
    return sliced(random, labelled(test, threshold))


@scenario(SOUND, "Tuned on a validation file, with ids that restart and rounded scores")
def tuned_on_validation(random):
    model, digits = Binary.sound(random), random.choice([2, 3, 6])
    test, validation = model.draw(random), model.draw(random)
    order = np.argsort if random.random() < 0.5 else lambda truth: np.arange(len(truth))
    for rows in (test, validation):  # half are sorted by class, so that equal ids agree on truth
        at = order(rows["y_true"])
        rows |= {"y_true": rows["y_true"][at], "y_score": rows["y_score"][at].round(digits)}
        rows["id"] = np.arange(len(at))
    return sliced(random, test, validation, threshold="tune")


@scenario(SOUND, "Tuned on rows that are not given, typed to 2, 3 or 4 digits")
def typed_from_elsewhere(random):
    model = Binary.sound(random)
    threshold = round(optimum(model.draw(random), 1), random.choice([2, 3, 4]))
    return sliced(random, model.draw(random), threshold=threshold)


@scenario(SOUND, "Tuned on rows that are not given, implied by labels")
def implied_from_elsewhere(random):
    model = Binary.sound(random)
    return sliced(random, labelled(model.draw(random), optimum(model.draw(random), 1)))


@scenario(SOUND, "Weighted rows, or 150 groups whose errors are correlated")
def weighted_or_grouped(random):
    model = replace(Binary.sound(random), positives=300)
    test = model.draw(random)
    size = len(test["y_true"])
    if random.random() < 0.5:
        weights = random.lognormal(0, 0.7, size)
        return sliced(random, test | {"w": weights}, columns={"weight": "w"})
    group = random.integers(150, size=size)
    noise = 0.6 * random.normal(size=150)[group] + 0.8 * random.normal(size=size)
    slices = {k: v[group] for k, v in with_slices(random, {"g": np.arange(150)}).items()}
    test |= {"y_score": model.score(test["y_true"], noise)} | slices
    return config(test, columns={"group": "g"}, slices=["sex", "site"])


@scenario(SOUND, "Multiclass: 3 to 10 classes of 40 to 400 rows")
def sound_multiclass(random):
    sizes = random.integers(40, 400, random.choice([3, 5, 10]))
    test = multiclass(random, sizes, random.uniform(2.6, 3.6))
    return sliced(random, test, columns={"score": "p_{class}"})


@scenario(SOUND, "Multilabel: 4 thresholds tuned on rows that are not given")
def sound_multilabel(random):
    rows, separation = random.choice([300, 1000]), random.uniform(2, 3.3)
    (other, _), (test, table) = (multilabel(random, rows, separation) for _ in range(2))
    cuts = {label: round(optimum(own, 1), 4) for label, own in other.items()}
    if random.random() < 0.5:
        return sliced(random, table, threshold=cuts, **MULTILABEL)
    return multilabel_labels(random, test, cuts)


@scenario(SOUND, "Two models, one clearly better, on 500 positives")
def sound_comparison(random):
    model = Binary(500, random.choice([0.5, 0.4]), 2.8)
    entries = rivals(random, model, random.permutation([2.8, 2.1]))
    slices = with_slices(random, {"id": np.arange(len(entries[0]["test"]["y_true"]))})
    return paired(entries, slices, slices=["sex", "site"])
