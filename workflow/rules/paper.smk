# The method of Gleason, Lu and Ciston (2024); see docs/paper.md.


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
    params:
        alignment=config["alignment"],
        code=code("aligned.py"),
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
    params:
        mixtures=config["mixtures"],
        seed=config["seed"],
        code=code("mixed.py"),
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
    threads: threads_for(FOREST)
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        growing=FOREST,
        code=code("forest.py"),
    script:
        "../scripts/forest.py"
