"""The commands, one file a topic. Each imports the engine late, to start quickly."""
