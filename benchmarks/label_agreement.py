"""How often our copy of the Materials Project's rule, and the vetted rule, give the paper's label.

python benchmarks/label_agreement.py LABELS.csv   # columns material_id and label
"""

import csv
import sys

import numpy as np

from cuvalence.lab.corpus import labels, shards

with open(sys.argv[1], newline="") as file:
    published = {row["material_id"]: float(row["label"]) for row in csv.DictReader(file)}
entries = shards.read_entries(shards.shards("corpus"))
materials = [labels.labelled(entry).material for entry in entries]
shared = [material for material in materials if material.material_id in published]
truth = np.array([published[material.material_id] for material in shared])
for name in ("mp_label", "label"):
    ours = np.nan_to_num([getattr(material, name) for material in shared])
    print(f"{name}: agrees on {np.isclose(ours, truth, atol=0.01).sum()} of {len(shared)}")
