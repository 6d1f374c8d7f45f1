version: 3
insdif: 0.7.0
runs: [config.yaml]
splits: [e9cf8c34592c13c983eea1ba25e88b1c]
