"""Splits and folds that keep patients, specimens and copies together."""
