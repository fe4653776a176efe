"""Finding the images and their labels in what the user gives."""
