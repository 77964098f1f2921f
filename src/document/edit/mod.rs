//! Edits at a path that leave the rest of the text as it is.
