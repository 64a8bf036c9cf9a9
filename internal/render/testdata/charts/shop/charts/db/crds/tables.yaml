apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tables.example.com
  annotations: {note: "{{ not a template }}"}
