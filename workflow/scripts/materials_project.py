from cuvalence.lab.corpus.materials_project import DownloadSettings, download
from cuvalence.lab.pipeline.logs import log_to

log_to(snakemake.log[0])
download(snakemake.output[0], DownloadSettings(**snakemake.params.settings))
