//! The node that a machine type makes.
