rule stand_ins:
    """The held-out simulated standards, in the form of a sample sheet's spectra."""
    input:
        "results/stages/aligned.h5",
    output:
        "results/stages/stand_ins.h5",
    log:
        "logs/stand_ins.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/stand_ins.py"


rule samples:
    """The sample sheet's spectra, or the stand-ins if there are none."""
    input:
        sample_files,
    output:
        "results/stages/samples.h5",
    log:
        "logs/samples.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=config["measured"],
    script:
        "../scripts/samples.py"


rule study:
    """One analysis from cuvalence.lab.evaluation."""
    input:
        unpack(lambda wildcards: wiring.inputs_of(study(wildcards), config)),
    output:
        "results/studies/{study}.h5",
    log:
        "logs/studies/{study}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        settings=lambda wildcards: wiring.settings_of(study(wildcards), config),
    script:
        "../scripts/study.py"


rule figure:
    """One figure from cuvalence.lab.report.figures."""
    input:
        unpack(lambda wildcards: wiring.inputs_of(figure(wildcards), config)),
    output:
        pdf=report(
            "results/figures/{figure}.pdf",
            caption="../report/figure.rst",
            category="Figures",
        ),
        png="results/figures/png/{figure}.png",
    log:
        "logs/figures/{figure}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings=lambda wildcards: wiring.settings_of(figure(wildcards), config),
        caption=lambda wildcards: figures().caption(wildcards.figure),
    script:
        "../scripts/figure.py"


rule metrics:
    """Every headline number."""
    input:
        unpack(metrics_inputs),
    output:
        report("results/metrics.json", category="Metrics"),
    log:
        "logs/metrics.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={},
    script:
        "../scripts/metrics.py"


rule html_report:
    """One self-contained page."""
    input:
        metrics="results/metrics.json",
        pictures=every_figure("results/figures/png/{figure}.png"),
    output:
        "results/report.html",
    log:
        "logs/html_report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    script:
        "../scripts/html_report.py"
