cores: all
scheduler: greedy # the default spends longer planning than small jobs take
rerun-incomplete: true
keep-going: true
