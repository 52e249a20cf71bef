"""Small voices on onnxruntime, for machines without a GPU."""
