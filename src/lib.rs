//! Tells whether an ML job will run on a Kubernetes cluster, before it is submitted.
