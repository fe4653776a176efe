"""Fronts, choosing, inspecting and predicting."""
