apiVersion: v2
name: willrun
description: An admission webhook that tells whether an ML job will run, as it is submitted
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.31.0-0"
