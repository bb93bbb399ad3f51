"""Transformers on ONNX Runtime, built from their publishers' safetensors."""
