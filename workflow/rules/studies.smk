# A study is an analysis whose result a figure or the report shows.


rule census:
    """What the corpus holds, and what failed or was left out."""
    input:
        plan="results/stages/plan.h5",
        sites="results/stages/sites.h5",
        spectra="results/stages/spectra.h5",
    output:
        "results/studies/census.h5",
    log:
        "logs/studies/census.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/census.py"),
    script:
        "../scripts/studies/census.py"


rule parity:
    """The forest on the test side of the paper's split."""
    input:
        forest="results/models/forest.h5",
        mixed="results/stages/mixed.h5",
    output:
        "results/studies/parity.h5",
    log:
        "logs/studies/parity.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/parity.py"),
    script:
        "../scripts/studies/parity.py"


rule noise_scores:
    """The same with noise added."""
    input:
        forest="results/models/forest.h5",
        mixed="results/stages/mixed.h5",
    output:
        "results/studies/noise_scores.h5",
    log:
        "logs/studies/noise_scores.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        levels=config["noise"]["levels"],
        seeds=config["noise"]["seeds"],
        seed=config["seed"],
        code=code("studies/noise_scores.py"),
    script:
        "../scripts/studies/noise_scores.py"


rule representations:
    """Small forests on the spectrum, its derivatives and its running sum."""
    input:
        mixed="results/stages/mixed.h5",
    output:
        "results/studies/representations.h5",
    log:
        "logs/studies/representations.log",
    conda:
        ENVIRONMENT
    threads: threads_for(SMALL_FOREST)
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        growing=SMALL_FOREST,
        code=code("studies/representations.py"),
    script:
        "../scripts/studies/representations.py"


rule weak_points:
    """Small forests with one of the paper's choices changed at a time."""
    input:
        spectra="results/stages/spectra.h5",
        samples=SAMPLES["forest"],
    output:
        "results/studies/weak_points.h5",
    log:
        "logs/studies/weak_points.log",
    conda:
        ENVIRONMENT
    threads: threads_for(SMALL_FOREST)
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        alignment=config["alignment"],
        mixtures=config["mixtures"],
        growing=SMALL_FOREST,
        code=code("studies/weak_points.py"),
    script:
        "../scripts/studies/weak_points.py"


rule learning_curve:
    """Small forests on growing shares of the materials."""
    input:
        aligned="results/stages/aligned.h5",
        samples=SAMPLES["forest"],
    output:
        "results/studies/learning_curve.h5",
    log:
        "logs/studies/learning_curve.log",
    conda:
        ENVIRONMENT
    threads: threads_for(SMALL_FOREST)
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        mixtures=config["mixtures"],
        growing=SMALL_FOREST,
        code=code("studies/learning_curve.py"),
    script:
        "../scripts/studies/learning_curve.py"


rule readings:
    """The forest's trees on each sample."""
    input:
        forest="results/models/forest.h5",
        samples=SAMPLES["forest"],
    output:
        "results/studies/readings.h5",
    log:
        "logs/studies/readings.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/readings.py"),
    script:
        "../scripts/studies/readings.py"


rule correction:
    """The paper's empirical correction."""
    input:
        forest="results/models/forest.h5",
        samples=SAMPLES["forest"],
    output:
        "results/studies/correction.h5",
    log:
        "logs/studies/correction.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/correction.py"),
    script:
        "../scripts/studies/correction.py"


rule robustness:
    """One model on the samples as they are shifted and made noisy."""
    input:
        model="results/models/{model}.h5",
        samples=samples_for_model,
    output:
        "results/studies/{model}_robustness.h5",
    log:
        "logs/studies/{model}_robustness.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        levels=config["noise"]["levels"],
        seeds=config["noise"]["seeds"],
        seed=config["seed"],
        code=code("studies/robustness.py"),
    script:
        "../scripts/studies/robustness.py"


rule series:
    """One model on mixtures from Cu through Cu2O to CuO."""
    input:
        model="results/models/{model}.h5",
        samples=samples_for_model,
    output:
        "results/studies/{model}_series.h5",
    log:
        "logs/studies/{model}_series.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/series.py"),
    script:
        "../scripts/studies/series.py"


rule cases:
    """One model's errors on the samples, undistorted and distorted."""
    input:
        model="results/models/{model}.h5",
        samples=samples_for_model,
    output:
        "results/studies/{model}_cases.h5",
    log:
        "logs/studies/{model}_cases.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/cases.py"),
    script:
        "../scripts/studies/cases.py"


rule own_structures:
    """The spectrum of each of the user's structures, as an instrument would measure it."""
    input:
        plan="results/stages/plan.h5",
        sites="results/stages/sites.h5",
        recipe=config["recipe"],
        calibration=config["calibration"]["parameters"],
    output:
        "results/studies/own_structures.h5",
    log:
        "logs/studies/own_structures.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("studies/own_structures.py"),
    script:
        "../scripts/studies/own_structures.py"
