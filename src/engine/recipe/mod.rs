//! Writes an eksctl ClusterConfig.
