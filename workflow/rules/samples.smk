# The spectra that the report shows both models on: measured ones, or simulated stand-ins.


rule samples:
    """The sample sheet's spectra. It runs first, so that a bad file costs no training."""
    input:
        config["measured"]["samples"],
    output:
        "results/stages/samples.h5",
    log:
        "logs/samples.log",
    priority: 10
    localrule: True  # it may download, and a cluster's nodes may have no internet
    conda:
        ENVIRONMENT
    threads: 1
    params:
        measured=config["measured"],
        files=sample_digests,
        code=code("samples.py"),
    script:
        "../scripts/samples.py"


rule forest_stand_ins:
    """FEFF's Cu, Cu2O and CuO as the paper prepares them, which the forest never saw."""
    input:
        "results/stages/aligned.h5",
    output:
        "results/stages/forest_stand_ins.h5",
    log:
        "logs/forest_stand_ins.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("forest_stand_ins.py"),
    script:
        "../scripts/forest_stand_ins.py"


rule default_stand_ins:
    """The same three with the default model's corrections. The paper's have twice the true L2."""
    input:
        "results/models/default.h5",
    output:
        "results/stages/default_stand_ins.h5",
    log:
        "logs/default_stand_ins.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("default_stand_ins.py"),
    script:
        "../scripts/default_stand_ins.py"
