"""How kernels are compiled, and the instructions that they may use."""
