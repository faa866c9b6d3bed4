# Until the new model's training lands, the shipped model stands in for it, and has no scores.


rule default_model:
    output:
        model="results/models/default.h5",
        scores="results/studies/default_model.h5",
    log:
        "logs/default_model.log",
    conda:
        ENVIRONMENT
    threads: 1
    params:
        code=code("default_model.py"),
    script:
        "../scripts/default_model.py"
