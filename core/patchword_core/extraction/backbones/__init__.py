"""The pretrained networks: their weights, downloads and ONNX graphs."""
