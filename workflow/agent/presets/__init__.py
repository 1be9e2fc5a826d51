"""The agent programs that aitboard knows. Each is one module that implements `interface.Program`."""
