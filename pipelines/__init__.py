"""The jobs, one to a module. Each has `run(inputs, output, **options)`."""
