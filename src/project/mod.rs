//! What a set of files amounts to: which config, cluster and sibling files belong to each.
