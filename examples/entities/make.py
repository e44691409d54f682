"""Tag synthetic prescriptions in IOB2, and imitate two taggers by spoiling some of the spans."""

from pathlib import Path

import numpy as np

PHRASES = {
    "DRUG": ["aspirin", "ibuprofen", "folic acid", "insulin glargine", "metformin"],
    "DOSE": ["5 mg", "two tablets", "10 units", "one puff"],
    "SYMPTOM": ["nausea", "chest pain", "shortness of breath", "a dry cough"],
    "DURATION": ["three days", "a week", "up to two months"],
}
TEMPLATES = [
    "The patient was started on DRUG , DOSE every morning , for DURATION .",
    "Take DOSE of DRUG with food if the SYMPTOM comes back .",
    "There has been no SYMPTOM since DRUG was stopped at the last visit .",
    "We will review the results at the next visit .",
]
DIFFICULTY = {"DRUG": 0.4, "DOSE": 0.8, "SYMPTOM": 1.8, "DURATION": 1.3, "O": 0.02}
ERROR_RATES = {"candidate": 0.22, "production": 0.3}

random = np.random.default_rng(0)


def span(kind: str, length: int) -> list[str]:
    return ["O"] * length if kind == "O" else [f"B-{kind}"] + [f"I-{kind}"] * (length - 1)


def spoilt(kind: str, length: int) -> list[str]:
    """Another type or, for a true span: nothing, its start left out, or I in place of B."""
    other = span(random.choice([own for own in PHRASES if own != kind]), length)
    faults = [other, span("O", length), ["O", *span(kind, length)][:length], [f"I-{kind}"] * length]
    return other if kind == "O" else faults[random.choice(4, p=[0.25, 0.35, 0.35, 0.05])]


lines = {name: [] for name in ("truth", *ERROR_RATES)}
for template in random.choice(TEMPLATES, 500):
    for word in template.split():
        kind = word if word in PHRASES else "O"
        tokens = random.choice(PHRASES.get(word, [word])).split()
        luck = random.random() / DIFFICULTY[kind]  # shared, so that the taggers err together
        for name, own in lines.items():
            is_spoilt = luck * random.lognormal(0, 0.4) < ERROR_RATES.get(name, 0)
            tags = (spoilt if is_spoilt else span)(kind, len(tokens))
            own += map(" ".join, zip(tokens, tags, strict=True))
    for own in lines.values():
        own.append("")

for name, own in lines.items():
    Path(__file__).with_name(f"{name}.conll").write_text("\n".join(own))
