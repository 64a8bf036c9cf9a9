apiVersion: example.com/v1
kind: Zebra
metadata:
  name: printed-last
kept: |+
  a line, and a blank one

