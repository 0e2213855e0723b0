"""Whole tasks, which the commands, the client and the HTTP API all call."""
