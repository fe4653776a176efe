"""Settings, methods, the coordinator and its workers."""
