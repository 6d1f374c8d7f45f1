- {file: posts.csv, sha256: 9f27a1150bdcf2a8e89486757c4308f4ee4118cd4b7a763361980653f2228caa, source: Ask
    the authors.}
- {file: labels.csv, sha256: d4bc96897c5800f7c8b72f8010ab3fbffcfb968db06d905adab291e67fce542a, source: Ask
    the authors.}
