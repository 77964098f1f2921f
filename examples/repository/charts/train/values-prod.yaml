# For the launch
gpus: 9
