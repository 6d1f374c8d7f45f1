"""Studies, which change a split's training examples by degrees. Its test examples never change.

A study is one file here, with TITLE, DESCRIPTION, NEUTRAL (the level that changes nothing),
`check(level)` and `change(examples, level, random)`. A change draws the same numbers at every
level, so that a higher level contains the changes of a lower one. `kept_features` has no `change`:
its level is each selector's `keep`.
"""
