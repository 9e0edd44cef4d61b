"""Models behind one interface: onnxruntime in the process, or Triton."""
