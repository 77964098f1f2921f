//! What a container runs: its shell line, its program and that program's options.
