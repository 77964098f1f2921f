//! Expressions over a tree, with Kubernetes' functions and a cost bound.
