"""The named methods, fitted models, and the model file."""
