"""Turns a model's JSON description into an ONNX graph that computes in doubles."""
