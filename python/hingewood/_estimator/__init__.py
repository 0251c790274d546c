"""The base classes of every estimator. They know the tasks, but no kind of model."""
