"""What can be run: methods, their stages and their baselines. Plain data, free of torch."""
