# A config. Kueue reads a label, and Volcano a field.
policies:
  - name: required-queue
    expression: >-
      workload.gpus == 0
      || object.?spec.queue.orValue('default') != 'default'
      || object.metadata.?labels['kueue.x-k8s.io/queue-name'].orValue('') != ''
    message: A job with GPUs must name a queue
    path: metadata.labels[kueue.x-k8s.io/queue-name]
    help: Set the label kueue.x-k8s.io/queue-name, or a Volcano Job's spec.queue
