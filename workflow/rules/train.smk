rule aligned:
    """The paper's baseline and alignment."""
    input:
        "results/stages/spectra.h5",
    output:
        "results/stages/aligned.h5",
    log:
        "logs/aligned.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=config["alignment"],
    script:
        "../scripts/aligned.py"


rule mixed:
    """The paper's mixtures and its split into training and test sets."""
    input:
        "results/stages/aligned.h5",
    output:
        "results/stages/mixed.h5",
    log:
        "logs/mixed.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=config["mixtures"],
        seed=config["seed"],
    script:
        "../scripts/mixed.py"


rule forest:
    """The paper's random forest."""
    input:
        "results/stages/mixed.h5",
    output:
        "results/models/forest.h5",
    log:
        "logs/forest.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        trees=config["forest"]["trees"],
        seed=config["seed"],
    script:
        "../scripts/forest.py"


rule default_model:
    """The model that the command uses."""
    input:
        spectra="results/stages/spectra.h5",
        common=config["common_phases"],
    output:
        "results/models/default.h5",
    log:
        "logs/default_model.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        settings=config["model"],
        seed=config["seed"],
    script:
        "../scripts/default_model.py"


rule ship_model:
    """Replace the package's own model with the one just trained."""
    input:
        "results/models/default.h5",
    log:
        "logs/ship_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "cp {input:q} src/cuvalence/models/default.h5 2> {log:q}"
