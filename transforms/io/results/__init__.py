"""Result folders: their formats, their manifest and their commit."""
