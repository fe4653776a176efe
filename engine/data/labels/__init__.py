"""From labels and mask values to classes."""
