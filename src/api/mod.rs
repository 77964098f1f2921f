//! The calls that other languages make.
