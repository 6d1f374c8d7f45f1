- {file: posts.csv, sha256: 9f27a1150bdcf2a8e89486757c4308f4ee4118cd4b7a763361980653f2228caa, source: Ask
    the authors.}
