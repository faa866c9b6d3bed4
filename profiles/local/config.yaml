cores: all
keep-going: true
