//! What operators add to a pod.
