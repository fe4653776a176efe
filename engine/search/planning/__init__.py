"""From strategies' proposals to jobs, within a budget."""
