"""The command line: parse, call, print. Heavy imports wait inside each command."""
