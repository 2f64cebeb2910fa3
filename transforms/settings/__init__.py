"""Every option, declared once. Nothing here imports Beam or NumPy, so `--help` is quick."""
