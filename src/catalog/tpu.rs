//! The topologies of TPU slices on GKE.
