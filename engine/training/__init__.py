"""The one trainer, with its tasks, metrics and costs."""
