rule metrics:
    """Every headline number."""
    input:
        census="results/studies/census.h5",
        aligned="results/stages/aligned.h5",
        samples=SAMPLES["forest"],
        forest="results/models/forest.h5",
        parity="results/studies/parity.h5",
        representations="results/studies/representations.h5",
        weak_points="results/studies/weak_points.h5",
        noise_scores="results/studies/noise_scores.h5",
        learning_curve="results/studies/learning_curve.h5",
        readings="results/studies/readings.h5",
        forest_cases="results/studies/forest_cases.h5",
        default_cases="results/studies/default_cases.h5",
        forest_series="results/studies/forest_series.h5",
        default_model="results/studies/default_model.h5",
    output:
        report("results/metrics.json", category="Metrics"),
    log:
        "logs/metrics.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("metrics.py"),
    script:
        "../scripts/metrics.py"


rule html_report:
    """One self-contained page."""
    input:
        template="workflow/report/page.html",
        metrics="results/metrics.json",
        own_structures="results/studies/own_structures.h5",
        pictures=expand("results/figures/png/{name}.png", name=EVERY_FIGURE),
        captions=expand("workflow/report/figures/{name}.rst", name=EVERY_FIGURE),
    output:
        "results/report.html",
    log:
        "logs/html_report.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        sections=FIGURES,
        code=code("html_report.py"),
    script:
        "../scripts/html_report.py"
