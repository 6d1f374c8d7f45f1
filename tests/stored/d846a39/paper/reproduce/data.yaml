- {dataset: yeast, credit: Elisseeff & Weston 2002, file: yeast.arff.gz, sha256: 09a88d74b6ca6cc6caff3c07d7175626a4fd97466af2a09a4b0cafac00f1cd0f,
  source: It ships with insdif.}
- {dataset: yeast, credit: Elisseeff & Weston 2002, file: yeast.xml, sha256: 2675c1d31a27d41ec87d9cfef4808a5d29c694057dd16858c2c7c11ff8f58ed1,
  source: It ships with insdif.}
