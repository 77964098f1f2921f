# A config. `workload.containers` has every container of every pod, init containers too.
policies:
  - name: allowed-registries
    expression: >-
      workload.containers.all(c,
        ['registry.example/', 'nvcr.io/nvidia/'].exists(prefix, c.image.startsWith(prefix)))
    message: Use an image from registry.example or nvcr.io/nvidia
    help: Copy the image to registry.example
