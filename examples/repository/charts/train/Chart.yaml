apiVersion: v2
name: train
version: 0.1.0
