# A config. `.?` reads a field that may be missing.
policies:
  - name: required-labels
    expression: "['team', 'project'].all(key, object.metadata.?labels[key].orValue('') != '')"
    message: A job must have the labels team and project
    help: Add them under metadata.labels
