rule materials_project:
    """Structures, oxidation states and served spectra. The key stays in the environment."""
    output:
        "results/stages/materials_project.h5",
    log:
        "logs/materials_project.log",
    localrule: True  # a cluster's nodes may have no internet
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        settings={
            key: config["materials_project"][key] for key in ("endpoint", "ids", "use_spectra")
        },
        code=code("materials_project.py"),
    script:
        "../scripts/materials_project.py"


checkpoint plan:
    """Read, label and select structures, and batch those that the corpus lacks."""
    input:
        shards=SHARDS,
        downloads=DOWNLOADS,
        common=config["common_phases"],
    output:
        "results/stages/plan.h5",
    log:
        "logs/plan.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=20,
    params:
        structures=structure_digests,
        settings=PLANNING,
        code=code("plan.py"),
    script:
        "../scripts/plan.py"


rule feff_batch:
    """Finished sites are kept in results/feff/sites, so a rerun computes only what is new."""
    input:
        "results/stages/plan.h5",
    output:
        "results/feff/batch-{batch}.h5",
    log:
        "logs/feff/batch-{batch}.log",
    priority: lambda wildcards: -int(wildcards.batch)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: 1500 * attempt,
        runtime=feff_minutes,
    params:
        compute_l2=config["feff"]["compute_l2"],
        command=lambda wildcards: config["feff"]["command"],
        feff_version=feff_version,
        code=code("feff_batch.py"),
    script:
        "../scripts/feff_batch.py"


rule labels:
    """Merge the sources and label every material. A later source wins, unless it failed."""
    input:
        shards=SHARDS,
        downloads=DOWNLOADS,
        batches=feff_batches,
    output:
        "results/stages/labels.h5",
    log:
        "logs/labels.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code("labels.py"),
    script:
        "../scripts/labels.py"


rule sites:
    """Every site's L3 and L2, after the quality gate."""
    input:
        "results/stages/labels.h5",
    output:
        "results/stages/sites.h5",
    log:
        "logs/sites.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code("sites.py"),
    script:
        "../scripts/sites.py"


rule spectra:
    """L2 + L3, averaged over each material's good sites."""
    input:
        "results/stages/sites.h5",
    output:
        "results/stages/spectra.h5",
    log:
        "logs/spectra.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        code=code("spectra.py"),
    script:
        "../scripts/spectra.py"


rule shard:
    """Append the batches finished so far to the corpus. Safe while FEFF is running."""
    log:
        "logs/shard.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        corpus=config["corpus"],
        code=code("shard.py"),
    script:
        "../scripts/shard.py"
