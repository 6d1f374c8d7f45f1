"""Studies, which change a split's training examples by degrees. Its test examples never change.

A study is one file here, which declares:

    TITLE, DESCRIPTION  its words for a paper
    NEUTRAL             the level that changes nothing
    CHANGES_METHOD      whether a level is each selector's `keep`, and changes no example
    POOLS_LEVELS        whether methods are ranked and tested by their means over the levels
    check(levels)       which refuses wrong ones
    change(examples, level, random), unless it changes the method

A change draws the same numbers at every level, so that a higher level contains a lower one's.
"""
