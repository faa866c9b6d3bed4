"""What the corpus holds, what failed, and how strong its white lines are."""

import numpy as np

from cuvalence.lab.corpus.entries import OK, STATE_CLASSES, state_class
from cuvalence.storage import Arrays

WHITE_LINE = (-1.0, 3.0)  # eV from the Fermi level


def census(sites: Arrays, spectra: Arrays, plan: Arrays) -> Arrays:
    family_of = dict(zip(sites["materials/material_id"], sites["materials/family"], strict=True))
    site_family = np.array([family_of[name] for name in sites["sites/material_id"]])
    families, failed = np.unique(site_family), sites["sites/status"] != OK
    reasons, reason_counts = np.unique(sites["sites/status"][failed], return_counts=True)
    causes, cause_counts = np.unique(plan["left_out/cause"], return_counts=True)
    state = np.array([state_class(label) for label in spectra["label"]])
    window = (spectra["above_fermi"] >= WHITE_LINE[0]) & (spectra["above_fermi"] <= WHITE_LINE[1])
    return {
        "families": families,
        "sites_by_family": np.array([(site_family == name).sum() for name in families]),
        "failed_by_family": np.array([failed[site_family == name].sum() for name in families]),
        "materials_by_family": np.array([(spectra["family"] == name).sum() for name in families]),
        "reasons": reasons,
        "reason_counts": reason_counts,
        "left_out_causes": causes,
        "left_out_counts": cause_counts,
        "by_state": np.array([(state == name).sum() for name in STATE_CLASSES]),
        "state": state,
        "white_line": spectra["l3"][:, window].max(axis=1),
        "multi_site": np.array((spectra["sites"] > 1).sum()),
        "observed_or_stable": np.array(spectra["known"].sum()),
        "labels_changed": np.array(
            (np.abs(np.nan_to_num(spectra["mp_label"]) - spectra["label"]) > 0.01).sum()
        ),
        "cpu_hours": np.array(sites["sites/cpu_seconds"].sum() / 3600),
    }
