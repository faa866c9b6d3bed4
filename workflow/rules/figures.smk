# Each figure's title, caption and place in the paper are in workflow/report/figures/NAME.rst.

# By section of the report.
FIGURES = {
    "corpus": ["make_up", "edge_sum", "baseline", "energy_alignment", "corpus_quality"],
    "simulations": [
        "parity_plot",
        "error_histogram",
        "feature_importance",
        "std_threshold",
        "noise_sweep",
        "input_comparison",
        "corpus_size",
    ],
    "standards": ["standard_spectra", "smoothing_scan", "mean_median_mode", "empirical_correction"],
    "comparison": ["model_comparison", "mixture_predictions", "noise_comparison", "shift_scans"],
}
if any(not row.standard for row in SHEET):
    FIGURES["comparison"].append("literature")
EVERY_FIGURE = [name for names in FIGURES.values() for name in names]


rule make_up:
    input:
        aligned="results/stages/aligned.h5",
        mixed="results/stages/mixed.h5",
    output:
        **figure_files("make_up"),
    log:
        "logs/figures/make_up.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/make_up.py"),
    script:
        "../scripts/figures/make_up.py"


rule edge_sum:
    input:
        spectra="results/stages/spectra.h5",
    output:
        **figure_files("edge_sum"),
    log:
        "logs/figures/edge_sum.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/edge_sum.py"),
    script:
        "../scripts/figures/edge_sum.py"


rule baseline:
    input:
        aligned="results/stages/aligned.h5",
    output:
        **figure_files("baseline"),
    log:
        "logs/figures/baseline.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        alignment=config["alignment"],
        code=code("figures/baseline.py"),
    script:
        "../scripts/figures/baseline.py"


rule energy_alignment:
    input:
        aligned="results/stages/aligned.h5",
        spectra="results/stages/spectra.h5",
    output:
        **figure_files("energy_alignment"),
    log:
        "logs/figures/energy_alignment.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/energy_alignment.py"),
    script:
        "../scripts/figures/energy_alignment.py"


rule corpus_quality:
    input:
        census="results/studies/census.h5",
    output:
        **figure_files("corpus_quality"),
    log:
        "logs/figures/corpus_quality.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/corpus_quality.py"),
    script:
        "../scripts/figures/corpus_quality.py"


rule parity_plot:
    input:
        parity="results/studies/parity.h5",
    output:
        **figure_files("parity_plot"),
    log:
        "logs/figures/parity_plot.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/parity_plot.py"),
    script:
        "../scripts/figures/parity_plot.py"


rule error_histogram:
    input:
        parity="results/studies/parity.h5",
    output:
        **figure_files("error_histogram"),
    log:
        "logs/figures/error_histogram.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/error_histogram.py"),
    script:
        "../scripts/figures/error_histogram.py"


rule feature_importance:
    input:
        forest="results/models/forest.h5",
    output:
        **figure_files("feature_importance"),
    log:
        "logs/figures/feature_importance.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/feature_importance.py"),
    script:
        "../scripts/figures/feature_importance.py"


rule std_threshold:
    input:
        parity="results/studies/parity.h5",
    output:
        **figure_files("std_threshold"),
    log:
        "logs/figures/std_threshold.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/std_threshold.py"),
    script:
        "../scripts/figures/std_threshold.py"


rule noise_sweep:
    input:
        noise_scores="results/studies/noise_scores.h5",
    output:
        **figure_files("noise_sweep"),
    log:
        "logs/figures/noise_sweep.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/noise_sweep.py"),
    script:
        "../scripts/figures/noise_sweep.py"


rule input_comparison:
    input:
        representations="results/studies/representations.h5",
    output:
        **figure_files("input_comparison"),
    log:
        "logs/figures/input_comparison.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/input_comparison.py"),
    script:
        "../scripts/figures/input_comparison.py"


rule corpus_size:
    input:
        learning_curve="results/studies/learning_curve.h5",
        samples=SAMPLES["forest"],
    output:
        **figure_files("corpus_size"),
    log:
        "logs/figures/corpus_size.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/corpus_size.py"),
    script:
        "../scripts/figures/corpus_size.py"


rule standard_spectra:
    input:
        readings="results/studies/readings.h5",
        samples=SAMPLES["forest"],
    output:
        **figure_files("standard_spectra"),
    log:
        "logs/figures/standard_spectra.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/standard_spectra.py"),
    script:
        "../scripts/figures/standard_spectra.py"


rule smoothing_scan:
    input:
        readings="results/studies/readings.h5",
        samples=SAMPLES["forest"],
    output:
        **figure_files("smoothing_scan"),
    log:
        "logs/figures/smoothing_scan.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/smoothing_scan.py"),
    script:
        "../scripts/figures/smoothing_scan.py"


rule shift_scans:
    input:
        robustness=for_both_models("robustness"),
        samples=SAMPLES["forest"],
    output:
        **figure_files("shift_scans"),
    log:
        "logs/figures/shift_scans.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/shift_scans.py"),
    script:
        "../scripts/figures/shift_scans.py"


rule literature:
    input:
        readings="results/studies/readings.h5",
        robustness=for_both_models("robustness"),
        samples=SAMPLES["forest"],
    output:
        **figure_files("literature"),
    log:
        "logs/figures/literature.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/literature.py"),
    script:
        "../scripts/figures/literature.py"


rule noise_comparison:
    input:
        robustness=for_both_models("robustness"),
        samples=SAMPLES["forest"],
    output:
        **figure_files("noise_comparison"),
    log:
        "logs/figures/noise_comparison.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/noise_comparison.py"),
    script:
        "../scripts/figures/noise_comparison.py"


rule mixture_predictions:
    input:
        series=for_both_models("series"),
    output:
        **figure_files("mixture_predictions"),
    log:
        "logs/figures/mixture_predictions.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/mixture_predictions.py"),
    script:
        "../scripts/figures/mixture_predictions.py"


rule mean_median_mode:
    input:
        readings="results/studies/readings.h5",
        samples=SAMPLES["forest"],
    output:
        **figure_files("mean_median_mode"),
    log:
        "logs/figures/mean_median_mode.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/mean_median_mode.py"),
    script:
        "../scripts/figures/mean_median_mode.py"


rule empirical_correction:
    input:
        correction="results/studies/correction.h5",
    output:
        **figure_files("empirical_correction"),
    log:
        "logs/figures/empirical_correction.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/empirical_correction.py"),
    script:
        "../scripts/figures/empirical_correction.py"


rule model_comparison:
    input:
        forest_cases="results/studies/forest_cases.h5",
        default_cases="results/studies/default_cases.h5",
        samples=SAMPLES["forest"],
    output:
        **figure_files("model_comparison"),
    log:
        "logs/figures/model_comparison.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("figures/model_comparison.py"),
    script:
        "../scripts/figures/model_comparison.py"
