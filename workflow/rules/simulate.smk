rule materials_project:
    """Structures, oxidation states and served spectra. The key stays in the environment."""
    output:
        "results/stages/materials_project.h5",
    log:
        "logs/materials_project.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        settings=config["materials_project"],
    script:
        "../scripts/materials_project.py"


checkpoint plan:
    """Read, label and select structures, and batch those that the corpus lacks."""
    input:
        shards=SHARDS,
        structures=structure_files,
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
        settings=PLANNING,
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
        command=config["feff"]["command"],
    script:
        "../scripts/feff_batch.py"


rule sites:
    """Every site's L3 and L2, after the quality gate. Later inputs replace earlier ones."""
    input:
        downloads=DOWNLOADS,
        shards=SHARDS,
        batches=feff_batches,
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
    script:
        "../scripts/shard.py"
