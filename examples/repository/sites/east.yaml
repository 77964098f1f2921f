machine: g5.12xlarge
