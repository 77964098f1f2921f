machine: p3.16xlarge
gpus: 8
