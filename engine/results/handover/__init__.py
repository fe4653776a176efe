"""What leaves Paretoscope: predictions, measurements and exported models."""
