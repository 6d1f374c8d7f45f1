version: 2
insdif: 0.6.0
runs: [config.yaml, journal]
splits: [73d6e1244fd12b3499c5e9bf929d805c]
