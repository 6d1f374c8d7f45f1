"""All that is particular to the 2007 paper."""
