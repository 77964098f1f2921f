# A config. An image with no tag is `latest` too, and one with a digest is pinned whatever its tag.
policies:
  - name: no-latest-tag
    expression: >-
      workload.containers.all(c,
        c.image.contains('@') || (c.image.matches(':[^/]+$') && !c.image.endsWith(':latest')))
    message: Pin each image, so that a restart runs the same code
    help: Name a version's tag, or a digest
