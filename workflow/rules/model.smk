rule calibrate:
    """Fit the corrections to FEFF to measured curves. Not part of `all`; see docs/method.md."""
    input:
        spectra="results/stages/spectra.h5",
        common=config["common_phases"],
        recipe=config["recipe"],
        sheet=config["calibration"]["sheet"],
    output:
        "results/calibration.json",
    log:
        "logs/calibrate.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        source=config["calibration"]["source"],
        samples=calibration_digests,
        code=code("calibrate.py"),
    script:
        "../scripts/calibrate.py"


rule default_model:
    """The model that the command uses."""
    input:
        spectra="results/stages/spectra.h5",
        common=config["common_phases"],
        recipe=config["recipe"],
        calibration=config["calibration"]["parameters"],
        shards=SHARDS,
    output:
        "results/models/default.h5",
    log:
        "logs/default_model.log",
    priority: 1  # the longest job
    conda:
        ENVIRONMENT
    threads: 2  # its two networks learn side by side
    resources:
        mem_mb=3000,
        runtime=30,
    params:
        examples=config["model_examples"],
        seed=config["seed"],
        code=code("default_model.py"),
    script:
        "../scripts/default_model.py"


rule default_model_scores:
    """Errors and coverage on simulated materials that the model has not seen."""
    input:
        model="results/models/default.h5",
        spectra="results/stages/spectra.h5",
        common=config["common_phases"],
        recipe=config["recipe"],
        calibration=config["calibration"]["parameters"],
    output:
        "results/studies/default_model.h5",
    log:
        "logs/studies/default_model.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        examples=config["model_examples"],
        seed=config["seed"],
        code=code("studies/default_model_scores.py"),
    script:
        "../scripts/studies/default_model_scores.py"


rule ship_model:
    """In a checkout, replace the package's own model with the one just trained."""
    input:
        "results/models/default.h5",
    log:
        "logs/ship_model.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "cp {input:q} src/cuvalence/models/default.h5 2> {log:q}"
