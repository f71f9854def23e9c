"""Running the solvers against one another, and reporting the outcome."""
