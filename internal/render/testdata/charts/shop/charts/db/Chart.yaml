apiVersion: v2
name: db
version: 1.0.0
dependencies:
  - {name: disk, version: 1.x, condition: disk.enabled}
